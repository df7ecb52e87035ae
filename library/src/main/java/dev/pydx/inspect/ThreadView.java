package dev.pydx.inspect;

import dev.pydx.python.PythonFrame;
import dev.pydx.python.PythonThread;
import dev.pydx.stack.MergedFrame;
import dev.pydx.target.NativeThread;
import dev.pydx.unwind.NativeStack;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A thread as both the system and Python see it.
 *
 * @param states one for each interpreter that it has entered, the one entered last first
 */
record ThreadView(
    Optional<NativeThread> thread, List<Snapshot.State> states, Optional<NativeStack> stack) {

  int id() {
    return thread.isPresent() ? thread.get().id() : 0;
  }

  List<MergedFrame.Python> pythonFrames() {
    List<MergedFrame.Python> frames = new ArrayList<>();
    for (Snapshot.State state : states) {
      for (PythonFrame frame : state.thread().frames()) {
        frames.add(new MergedFrame.Python(state.runtime(), state.thread().interpreterId(), frame));
      }
    }
    return frames;
  }

  /**
   * The state that says most: a thread that holds one interpreter's GIL has released the others.
   */
  PythonThread.Gil gil() {
    for (PythonThread.Gil gil :
        List.of(PythonThread.Gil.HELD, PythonThread.Gil.WAITING, PythonThread.Gil.UNKNOWN)) {
      for (Snapshot.State state : states) {
        if (state.thread().gil() == gil) {
          return gil;
        }
      }
    }
    return PythonThread.Gil.RELEASED;
  }

  Optional<Boolean> collecting() {
    Optional<Boolean> collecting = states.isEmpty() ? Optional.empty() : Optional.of(false);
    for (Snapshot.State state : states) {
      if (state.thread().collecting().orElse(false)) {
        return Optional.of(true);
      } else if (state.thread().collecting().isEmpty()) {
        collecting = Optional.empty();
      }
    }
    return collecting;
  }
}
