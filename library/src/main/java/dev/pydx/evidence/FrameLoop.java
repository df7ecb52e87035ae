package dev.pydx.evidence;

import dev.pydx.report.Frame;
import java.util.List;
import java.util.Set;

/**
 * Python frames that are each other's callers, in a thread that stood still.
 *
 * @param frames from the one that the chain comes back to, without those that lead to it
 * @param addresses those of the frames
 */
public record FrameLoop(int thread, List<Frame.Python> frames, Set<Long> addresses) {
  /** Whether another snapshot shows the same cycle. */
  public boolean continues(FrameLoop earlier) {
    return thread == earlier.thread && addresses.equals(earlier.addresses);
  }
}
