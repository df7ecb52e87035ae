package dev.pydx.evidence;

import dev.pydx.report.Subject;
import java.util.Map;
import java.util.Optional;

/**
 * One snapshot in the series that is taken of a process.
 *
 * @param progress by thread id, for the threads that lived all through the undisturbed interval
 *     before this snapshot. It is empty in the first snapshot.
 */
public record Moment(Subject subject, Map<Integer, Progress> progress) {
  public Optional<Progress> progressOf(int thread) {
    return Optional.ofNullable(progress.get(thread));
  }
}
