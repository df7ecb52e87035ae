package dev.pydx.python.sync;

import dev.pydx.python.FrameContents;
import dev.pydx.python.FrameReader;
import dev.pydx.python.PythonFrame;
import dev.pydx.python.PythonThread;
import dev.pydx.target.MemoryFault;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Which threads are inside a {@code with} block of which lock. */
final class Holds {
  /**
   * A block that a thread is in.
   *
   * @param sure false if the block may have let go of the lock, or another thread may end it
   */
  record Hold(PythonThread thread, Optional<String> taken, boolean sure) {}

  /** A Condition has its lock in the first; a lock of multiprocessing in the second. */
  private static final List<String> WRAPPED = List.of("_lock", "_semlock");

  private static final int MAX_NESTING = 4;

  private final FrameReader reader;
  private final Primitives primitives;
  private final Threads threads;
  private final Naming naming;

  /** By lock, the outermost block of each thread. */
  private final Map<Long, List<Hold>> blocks = new HashMap<>();

  private final Map<Long, List<Hold>> inGenerators = new HashMap<>();
  private boolean hasBlocks;
  private boolean hasGenerators;

  Holds(FrameReader reader, Primitives primitives, Threads threads, Naming naming) {
    this.naming = naming;
    this.reader = reader;
    this.primitives = primitives;
    this.threads = threads;
  }

  /** The threads that hold a lock, or failing that have a suspended generator that does. */
  List<Hold> of(long lock) {
    List<Hold> holds = blocks().get(lock);
    if (holds == null && !hasGenerators) {
      hasGenerators = true;
      for (PythonThread thread : threads.all()) {
        readGenerators(thread);
      }
    }
    List<Hold> active = new ArrayList<>();
    for (Hold hold : holds != null ? holds : inGenerators.getOrDefault(lock, List.of())) {
      if (!hasLent(hold.thread, lock)) {
        active.add(hold);
      }
    }
    return active;
  }

  private Map<Long, List<Hold>> blocks() {
    if (!hasBlocks) {
      hasBlocks = true;
      for (PythonThread thread : threads.all()) {
        readBlocks(thread);
      }
    }
    return blocks;
  }

  private void readBlocks(PythonThread thread) {
    FrameContents caller = null;
    for (PythonFrame each : thread.frames().reversed()) {
      try {
        FrameContents frame = reader.read(each.address());
        for (FrameContents.With with : frame.withBlocks().reversed()) {
          // An import lock is taken for the import statement, many frames further out.
          Optional<String> taken =
              caller != null && Library.isImporting(frame.file())
                  ? Holder.place(caller, caller.line())
                  : Holder.place(frame, with.line());
          add(with.manager(), new Hold(thread, taken, keeps(frame, with)), blocks, 0);
        }
        caller = Library.isImporting(each.file()) ? caller : frame;
      } catch (MemoryFault e) {
        // A thread that runs may have left this frame by now.
      }
    }
  }

  /** A block may release its lock by hand, to take it again before it ends. */
  private boolean keeps(FrameContents frame, FrameContents.With with) {
    for (FrameContents.Call call : frame.calls("release")) {
      if (call.line() >= with.line() && naming.isOn(call, frame, with.manager())) {
        return false;
      }
    }
    return true;
  }

  private void add(long manager, Hold hold, Map<Long, List<Hold>> into, int nesting) {
    if (manager == 0 || nesting == MAX_NESTING) {
      return;
    }
    List<Hold> holds = into.computeIfAbsent(manager, lock -> new ArrayList<>());
    if (holds.isEmpty() || holds.getLast().thread.address() != hold.thread.address()) {
      holds.add(hold);
    }
    List<String> lineage = primitives.lineage(manager);
    if (lineage.contains("_GeneratorContextManager")) {
      addGenerator(primitives.attribute(manager, "gen"), hold, into, nesting);
    } else if (lineage.size() > 1) {
      // Any other class may or may not take the lock that it keeps.
      boolean known = lineage.contains("Condition") || lineage.contains("SemLock");
      Hold inner = new Hold(hold.thread, hold.taken, hold.sure && known);
      for (String name : WRAPPED) {
        add(primitives.attribute(manager, name), inner, into, nesting + 1);
      }
    }
  }

  private void addGenerator(long generator, Hold hold, Map<Long, List<Hold>> into, int nesting) {
    Optional<FrameContents> frame =
        primitives.is(generator, Primitives.GENERATOR)
            ? reader.suspended(generator)
            : Optional.empty();
    if (frame.isPresent()) {
      for (FrameContents.With with : frame.get().withBlocks().reversed()) {
        Optional<String> taken = Holder.place(frame.get(), with.line());
        Hold inner = new Hold(hold.thread, taken, hold.sure && keeps(frame.get(), with));
        add(with.manager(), inner, into, nesting + 1);
      }
    }
  }

  /** A generator is in a variable, or on the value stack under a {@code for} loop. */
  private void readGenerators(PythonThread thread) {
    for (FrameContents frame : threads.near(thread)) {
      try {
        if (!Library.isWaiting(frame.file())) {
          List<Long> held = new ArrayList<>(frame.stack());
          held.addAll(frame.locals().values());
          for (long object : held) {
            long count =
                primitives.is(object, Primitives.GENERATOR) ? reader.references(object) : 0;
            if (count > 0) {
              addGenerator(object, new Hold(thread, Optional.empty(), count == 1), inGenerators, 0);
            }
          }
        }
      } catch (MemoryFault e) {
        // A thread that runs may have left this frame by now.
      }
    }
  }

  /** {@code Condition.wait} releases the lock of the block that it is called in. */
  private boolean hasLent(PythonThread thread, long lock) {
    for (FrameContents frame : threads.near(thread)) {
      if (frame.function().equals("wait") && Library.isWaiting(frame.file())) {
        long lent = primitives.attribute(frame.local("self"), "_lock");
        if (lent == lock || primitives.attribute(lent, "_semlock") == lock) {
          return true;
        }
      }
    }
    return false;
  }
}
