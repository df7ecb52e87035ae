package dev.pydx.python;

import static dev.pydx.python.layout.Field.INTERPRETER_PAUSE;
import static dev.pydx.python.layout.Field.PAUSE_REQUESTER;
import static dev.pydx.python.layout.Field.PAUSE_STOPPED;
import static dev.pydx.python.layout.Field.RUNTIME_PAUSE;
import static dev.pydx.python.layout.Field.THREAD_INTERPRETER;
import static dev.pydx.python.layout.Field.THREAD_STATE;

import dev.pydx.python.object.Structs;
import dev.pydx.target.MemoryFault;
import java.util.Optional;

/**
 * What can keep a thread state from running.
 *
 * @param gil the address of its interpreter's GIL; 0 where there is only one, and it is no struct
 */
public record Scheduling(long gil, Optional<Pause> pause) {
  static final Scheduling UNKNOWN = new Scheduling(0, Optional.empty());

  /**
   * A stop-the-world pause of a free-threaded build: Python/pystate.c.
   *
   * @param address of its state, which begins with the PyMutex that other requesters wait for
   * @param requester the thread state that asked for it
   * @param complete whether every other thread has stopped
   * @param resumption the address on which this thread state waits for it to end
   */
  public record Pause(long address, long requester, boolean complete, long resumption) {}

  static Scheduling read(Binding binding, long thread) {
    Structs structs = binding.objects().structs();
    try {
      long interpreter = structs.word(thread, THREAD_INTERPRETER);
      long gil = new GilReader(structs, binding.globals()).gilOf(interpreter);
      if (!structs.has(INTERPRETER_PAUSE)) {
        return new Scheduling(gil, Optional.empty());
      }
      long pause = structs.at(interpreter, INTERPRETER_PAUSE);
      if (structs.word(pause, PAUSE_REQUESTER) == 0) {
        pause = structs.at(binding.globals().runtime(), RUNTIME_PAUSE);
      }
      long requester = structs.word(pause, PAUSE_REQUESTER);
      boolean complete = structs.u8(pause, PAUSE_STOPPED) != 0;
      long resumption = structs.at(thread, THREAD_STATE);
      return new Scheduling(
          gil,
          requester == 0
              ? Optional.empty()
              : Optional.of(new Pause(pause, requester, complete, resumption)));
    } catch (MemoryFault e) {
      return UNKNOWN;
    }
  }
}
