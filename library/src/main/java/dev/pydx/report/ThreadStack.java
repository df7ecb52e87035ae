package dev.pydx.report;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * A thread and where it is.
 *
 * @param id the operating system's; absent for a thread state whose thread is gone
 * @param ident Python's; absent for a thread with no Python state
 * @param frames innermost first
 */
public record ThreadStack(
    OptionalInt id,
    OptionalLong ident,
    Optional<String> name,
    boolean crashed,
    Gil gil,
    Optional<Boolean> collecting,
    Optional<Wait> waitsFor,
    List<Frame> frames,
    End end) {

  public enum Gil {
    HELD,
    WAITING,
    RELEASED,
    UNKNOWN
  }

  /** Why the list of frames stops. */
  public enum End {
    COMPLETE,
    CYCLE,
    UNREADABLE,
    LIMIT
  }
}
