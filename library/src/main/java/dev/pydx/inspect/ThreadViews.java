package dev.pydx.inspect;

import dev.pydx.python.PythonFrame;
import dev.pydx.python.PythonThread;
import dev.pydx.target.NativeThread;
import dev.pydx.unwind.NativeStack;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Pairs the system's threads with Python's thread states. */
final class ThreadViews {
  private ThreadViews() {}

  /** The thread {@code first} leads; states with frames whose thread is gone come last. */
  static List<ThreadView> of(
      Snapshot snapshot, int first, Function<NativeThread, Optional<NativeStack>> unwind) {
    Map<Integer, List<Snapshot.State>> states = new HashMap<>();
    for (NativeThread thread : snapshot.threads()) {
      states.put(thread.id(), new ArrayList<>());
    }
    List<ThreadView> orphans = new ArrayList<>();
    for (Snapshot.Reading reading : snapshot.readings()) {
      for (PythonThread thread : reading.state().threads()) {
        Snapshot.State state = new Snapshot.State(reading.runtime(), thread);
        List<Snapshot.State> own = states.get(thread.thread().orElse(-1));
        if (own != null) {
          own.add(state);
        } else if (!thread.frames().isEmpty()) {
          orphans.add(new ThreadView(Optional.empty(), List.of(state), Optional.empty()));
        }
      }
    }
    List<ThreadView> views = new ArrayList<>();
    for (NativeThread thread : snapshot.threads()) {
      List<Snapshot.State> own = states.getOrDefault(thread.id(), new ArrayList<>());
      own.sort(ThreadViews::innermostFirst);
      ThreadView view = new ThreadView(Optional.of(thread), own, unwind.apply(thread));
      views.add(thread.id() == first ? 0 : views.size(), view);
    }
    views.addAll(orphans);
    return views;
  }

  /** By place on the C stack where the version keeps one; else later interpreters are inner. */
  private static int innermostFirst(Snapshot.State one, Snapshot.State other) {
    int byAnchor = Long.compare(anchor(one.thread()), anchor(other.thread()));
    return byAnchor != 0
        ? byAnchor
        : Long.compare(other.thread().interpreterId(), one.thread().interpreterId());
  }

  private static long anchor(PythonThread thread) {
    for (PythonFrame frame : thread.frames()) {
      if (frame.stackAnchor() != 0) {
        return frame.stackAnchor();
      }
    }
    return 0;
  }
}
