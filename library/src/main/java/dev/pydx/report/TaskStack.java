package dev.pydx.report;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * An asyncio task or a greenlet, and where it is.
 *
 * @param thread the operating system's id of the thread that runs its event loop
 * @param awaits what it waits for and is not done yet
 * @param via what stands between it and those, if it does not await one directly
 * @param timed for one that awaits a task, whether a timer of its loop is set to end the wait
 * @param cycle a number from 1 that it shares with the tasks that it awaits in a cycle, or 0
 * @param frames innermost first
 */
public record TaskStack(
    Kind kind,
    long address,
    String name,
    State state,
    OptionalInt thread,
    List<Awaited> awaits,
    Optional<Via> via,
    Optional<Boolean> timed,
    int cycle,
    List<Frame> frames,
    ThreadStack.End end) {

  public enum Kind {
    ASYNCIO,
    GREENLET
  }

  public enum State {
    UNSTARTED,
    SUSPENDED,
    RUNNING
  }

  public enum Via {
    GATHER,
    TASK_GROUP,
    WAIT,
    WAIT_FOR
  }

  /** A task, which has a name, or else a future. */
  public record Awaited(long address, Optional<String> name) {}
}
