package dev.pydx.python;

import dev.pydx.target.WalkEnd;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * A thread state. An OS thread that has entered several interpreters has one in each.
 *
 * @param thread the {@code NativeThread.id} of the OS thread that it belongs to, if that exists
 * @param ident what {@code threading.get_ident} returns in it
 * @param name its name in the {@code threading} module
 * @param collecting whether it runs the garbage collector; empty if that cannot be told
 * @param frames innermost first
 * @param cycleStart if the chain closes on itself, the index of the frame that it comes back to
 */
public record PythonThread(
    long address,
    long interpreterId,
    OptionalInt thread,
    long ident,
    Optional<String> name,
    Gil gil,
    Optional<Boolean> collecting,
    List<PythonFrame> frames,
    OptionalInt cycleStart,
    WalkEnd end) {

  /** With the GIL disabled, an attached thread state is HELD and a detached one RELEASED. */
  public enum Gil {
    HELD,
    WAITING,
    RELEASED,
    UNKNOWN
  }
}
