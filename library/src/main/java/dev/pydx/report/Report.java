package dev.pydx.report;

import java.util.List;

/**
 * The result of a command.
 *
 * @param subject the process that the verdict is about, or else the first
 * @param findings the verdict first
 */
public record Report(
    Subject subject, List<Subject> others, List<Finding> findings, List<Check> checks) {

  /** Whether there is a finding of this severity or a worse one. */
  public boolean reaches(Finding.Severity severity) {
    return !findings.isEmpty() && findings.getFirst().severity().compareTo(severity) <= 0;
  }
}
