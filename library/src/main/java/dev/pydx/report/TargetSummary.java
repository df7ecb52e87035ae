package dev.pydx.report;

import java.util.List;
import java.util.Optional;

/**
 * Which process was read, and from where.
 *
 * @param pid 0 if unknown, and so is {@code parentPid}
 * @param signal the name of the signal that ended it
 */
public record TargetSummary(
    Kind kind,
    String source,
    int pid,
    int parentPid,
    List<String> command,
    Optional<String> signal) {

  public enum Kind {
    LIVE,
    CORE
  }
}
