package dev.pydx.evidence;

import dev.pydx.report.Subject;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One snapshot in the series that is taken of a process.
 *
 * @param progress by thread id, for the threads that lived all through the undisturbed interval
 *     before this snapshot. It is empty in the first snapshot.
 * @param spins after the first snapshot, only of the threads that had one before
 */
public record Moment(
    Subject subject,
    Map<Integer, Progress> progress,
    List<Spin> spins,
    List<FrameLoop> frameLoops) {
  public Optional<Progress> progressOf(int thread) {
    return Optional.ofNullable(progress.get(thread));
  }
}
