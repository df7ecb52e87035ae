package dev.pydx.python.sync;

import dev.pydx.python.FrameContents;
import dev.pydx.python.FrameReader;
import dev.pydx.python.PythonFrame;
import dev.pydx.python.PythonThread;
import dev.pydx.python.RuntimeState;
import dev.pydx.python.object.Dicts;
import dev.pydx.target.MemoryFault;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The thread states of a snapshot that have a living thread, and the contents of their frames. */
final class Threads {
  /** How many of a thread's functions, from the innermost, have their variables looked at. */
  private static final int MAX_NEAR = 12;

  private static final int MAX_MAIN = 4;
  private static final int MAX_THREADS = 100_000;

  private final FrameReader reader;
  private final List<PythonThread> all = new ArrayList<>();
  private final Map<Long, PythonThread> byIdent = new HashMap<>();
  private final Map<Long, List<FrameContents>> near = new HashMap<>();

  Threads(FrameReader reader, RuntimeState state) {
    this.reader = reader;
    for (PythonThread thread : state.threads()) {
      if (thread.thread().isPresent()) {
        all.add(thread);
        byIdent.putIfAbsent(thread.ident(), thread);
      }
    }
  }

  static int id(PythonThread thread) {
    return thread.thread().orElse(0);
  }

  /** The main interpreter's {@code Thread} objects that have started and not ended. */
  static List<Long> active(FrameReader reader) {
    long dict = reader.objects().global(reader.interpreter(), "threading", "_active");
    List<Long> objects = new ArrayList<>();
    if (dict != 0) {
      for (Dicts.Item item : reader.objects().dicts().items(dict, MAX_THREADS)) {
        objects.add(item.value());
      }
    }
    return objects;
  }

  /** The main thread comes first. */
  List<PythonThread> all() {
    return all;
  }

  Optional<PythonThread> withIdent(long ident) {
    return Optional.ofNullable(byIdent.get(ident));
  }

  /** A thread's innermost frames, with one lap of any recursion. */
  List<FrameContents> near(PythonThread thread) {
    List<FrameContents> found = near.get(thread.address());
    if (found == null) {
      found = new ArrayList<>();
      near.put(thread.address(), found);
      PythonFrame last = null;
      for (PythonFrame frame : thread.frames()) {
        boolean repeats =
            last != null && last.line() == frame.line() && last.function().equals(frame.function());
        last = frame;
        try {
          if (!repeats && found.size() < MAX_NEAR) {
            found.add(reader.read(frame.address()));
          }
        } catch (MemoryFault e) {
          break;
        }
      }
    }
    return found;
  }

  /**
   * The frames whose variables may name what a thread waits for, best first. The main thread often
   * made the object, and has a better name for it than the parameter that each other thread has.
   */
  List<FrameContents> scope(PythonThread thread) {
    List<FrameContents> scope = new ArrayList<>();
    for (FrameContents frame : near(all.getFirst()).reversed()) {
      if (scope.size() < MAX_MAIN && !Library.isWaiting(frame.file())) {
        scope.add(frame);
      }
    }
    List<FrameContents> library = new ArrayList<>();
    for (FrameContents frame : near(thread).reversed()) {
      (Library.isWaiting(frame.file()) ? library : scope).add(frame);
    }
    scope.addAll(library);
    return scope;
  }
}
