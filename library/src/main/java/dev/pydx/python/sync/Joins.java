package dev.pydx.python.sync;

import dev.pydx.python.FrameContents;
import dev.pydx.python.FrameReader;
import dev.pydx.python.PythonFrame;
import dev.pydx.python.PythonThread;
import dev.pydx.python.object.Structs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The waits that only the progress of one thread can end: for its end, or for its result. */
final class Joins {
  /** From 3.13 a joiner parks on a member of the ThreadHandle (Modules/_threadmodule.c). */
  private static final int HANDLE_SIZE = 72;

  private static final List<String> HANDLES = List.of("_handle", "_os_thread_handle");

  private final FrameReader reader;
  private final Structs structs;
  private final Primitives primitives;
  private final Threads threads;

  /** Each Thread by the address of its ThreadHandle, or of the lock that it holds until it ends. */
  private @Nullable NavigableMap<Long, Long> byAddress;

  private @Nullable Map<Long, PythonThread> runners;

  Joins(FrameReader reader, Primitives primitives, Threads threads) {
    this.reader = reader;
    this.structs = reader.objects().structs();
    this.primitives = primitives;
    this.threads = threads;
  }

  /** The wait for a thread's end that sleeps at an address. */
  Optional<PythonWait> at(long address) {
    Map.Entry<Long, Long> entry = byAddress().floorEntry(address);
    if (entry == null) {
      return Optional.empty();
    }
    long object = entry.getValue();
    boolean locked = primitives.attribute(object, "_tstate_lock") != 0;
    if (address - entry.getKey() >= (locked ? 1 : HANDLE_SIZE)) {
      return Optional.empty();
    }
    Optional<PythonThread> thread =
        threads.withIdent(primitives.integer(primitives.attribute(object, "_ident")));
    return Optional.of(
        new PythonWait(
            PythonWait.Kind.JOIN,
            object,
            thread.isPresent() ? thread.get().name() : Optional.empty(),
            thread.isPresent() ? holder(thread.get()) : Optional.empty()));
  }

  /** The worker of a ThreadPoolExecutor that runs a future's task. */
  Optional<Holder> runnerOf(long future) {
    if (runners == null) {
      runners = new HashMap<>();
      for (PythonThread thread : threads.all()) {
        for (PythonFrame frame : thread.frames()) {
          if (Library.is(frame, Library.EXECUTOR, "run")) {
            FrameContents item = reader.read(frame.address());
            runners.put(primitives.attribute(item.local("self"), "future"), thread);
          }
        }
      }
    }
    PythonThread runner = runners.get(future);
    return runner == null ? Optional.empty() : holder(runner);
  }

  private static Optional<Holder> holder(PythonThread thread) {
    return Owners.alive(thread, Holder.Basis.RECORDED, Optional.empty());
  }

  private NavigableMap<Long, Long> byAddress() {
    if (byAddress == null) {
      byAddress = new TreeMap<>();
      for (long thread : Threads.active(reader)) {
        long object = primitives.attribute(thread, "_tstate_lock");
        for (int i = 0; object == 0 && i < HANDLES.size(); i++) {
          object = primitives.attribute(thread, HANDLES.get(i));
        }
        if (primitives.lineage(object).size() > 1) {
          byAddress.put(structs.memory().wordOrZero(primitives.body(object)), thread);
        }
      }
    }
    return byAddress;
  }
}
