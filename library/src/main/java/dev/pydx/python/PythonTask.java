package dev.pydx.python;

import dev.pydx.target.WalkEnd;
import java.util.List;
import java.util.Optional;

/**
 * An asyncio task that is not done, or a suspended greenlet.
 *
 * @param ident Python's id of the thread that runs its event loop, or 0
 * @param frames innermost first. Tasks that stand at the same place may share the list.
 */
public record PythonTask(
    Kind kind,
    long address,
    long interpreterId,
    String name,
    State state,
    long ident,
    Awaits awaits,
    List<PythonFrame> frames,
    WalkEnd end) {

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

  /**
   * The tasks and futures that a task waits for and that are not done.
   *
   * @param timed if a task is among them, whether a timer is set to end the wait
   */
  public record Awaits(List<Long> futures, Optional<Via> via, Optional<Boolean> timed) {
    static final Awaits NOTHING = new Awaits(List.of(), Optional.empty(), Optional.empty());
  }
}
