package dev.pydx.python;

import static dev.pydx.python.layout.Field.GC_COLLECTING;
import static dev.pydx.python.layout.Field.GC_FRAME;
import static dev.pydx.python.layout.Field.GC_GENERATIONS;
import static dev.pydx.python.layout.Field.GC_GENERATION_SIZE;
import static dev.pydx.python.layout.Field.GC_HEAD_NEXT;
import static dev.pydx.python.layout.Field.GC_HEAD_PREVIOUS;
import static dev.pydx.python.layout.Field.GC_HEAD_REFS;
import static dev.pydx.python.layout.Field.GC_HEAD_SIZE;
import static dev.pydx.python.layout.Field.INTERPRETER_GC;
import static dev.pydx.python.layout.Field.RUNTIME_GC;

import dev.pydx.binary.Bytes;
import dev.pydx.python.object.Structs;
import dev.pydx.python.object.Types;
import dev.pydx.target.AddressSpace;
import dev.pydx.target.Mapping;
import dev.pydx.target.MemoryFault;
import dev.pydx.target.NativeThread;
import java.util.List;
import java.util.Optional;

/**
 * Finds the thread that runs the garbage collector (Python/gc.c). CPython only records that one
 * does, and it need not be the holder of the GIL, which a finaliser may release.
 */
final class Collector {
  /** No thread collects. */
  static final long NOBODY = 0;

  /** It cannot be told whether one does, or which. */
  static final long UNKNOWN = -1;

  /** The low bits of a link are flags. This one says that its other bits are a count. */
  private static final long PREVIOUS_IS_COUNT = 2;

  private static final long LINK_FLAGS = 3;
  private static final int GENERATIONS = 3;
  private static final int MAX_STACK = 256 << 10;

  private final Structs structs;
  private final Globals globals;
  private final AddressSpace addressSpace;

  Collector(Structs structs, Globals globals, AddressSpace addressSpace) {
    this.structs = structs;
    this.globals = globals;
    this.addressSpace = addressSpace;
  }

  /** The address of the collecting thread state among those that share a collector, if any. */
  long find(long interpreter, List<ThreadState> threads) {
    try {
      long state = stateOf(interpreter);
      long flag = state != 0 ? structs.at(state, GC_COLLECTING) : globals.collecting();
      int collecting = flag == 0 ? -1 : structs.memory().i32(flag);
      if (collecting != 1) {
        return collecting == 0 ? NOBODY : UNKNOWN;
      }
      for (ThreadState thread : threads) {
        if (threads.size() == 1 || isCollector(state, thread)) {
          return thread.address();
        }
      }
      return UNKNOWN;
    } catch (MemoryFault e) {
      return UNKNOWN;
    }
  }

  /** Through 3.8 all interpreters share one collector. */
  boolean isShared() {
    return !structs.has(INTERPRETER_GC);
  }

  private long stateOf(long interpreter) {
    if (structs.has(INTERPRETER_GC)) {
      return structs.at(interpreter, INTERPRETER_GC);
    }
    return structs.has(RUNTIME_GC) ? structs.at(globals.runtime(), RUNTIME_GC) : 0;
  }

  private boolean isCollector(long state, ThreadState thread) {
    if (structs.has(GC_FRAME)) {
      long frame = structs.word(state, GC_FRAME);
      if (frame != 0 && thread.frames().contains(frame)) {
        return true;
      }
    }
    if (!structs.has(GC_HEAD_SIZE)) {
      return false;
    }
    return (thread.gil() == PythonThread.Gil.HELD && isCounting(state))
        || (thread.owner() != null && holdsListOfObjects(thread.owner()));
  }

  /** While links hold counts no Python code runs, so the collector has not let go of the GIL. */
  private boolean isCounting(long state) {
    if (state == 0 || !structs.has(GC_GENERATIONS)) {
      return false;
    }
    for (long i = 0; i < GENERATIONS; i++) {
      long head = structs.at(state, GC_GENERATIONS) + i * structs.layout().get(GC_GENERATION_SIZE);
      long last = structs.word(head, GC_HEAD_PREVIOUS) & ~LINK_FLAGS;
      boolean counted =
          structs.has(GC_HEAD_REFS)
              ? structs.word(last, GC_HEAD_REFS) >= 0
              : (structs.word(last, GC_HEAD_PREVIOUS) & PREVIOUS_IS_COUNT) != 0;
      if (last != head && counted) {
        return true;
      }
    }
    return false;
  }

  /** The lists of unreachable objects have their heads on the collector's C stack. */
  private boolean holdsListOfObjects(NativeThread thread) {
    long top = thread.registers().isPresent() ? thread.registers().get().sp() & -Structs.WORD : 0;
    Optional<Mapping> mapping = addressSpace.mappingAt(top);
    if (mapping.isEmpty()) {
      return false;
    }
    // A thread's descriptor lies above its stack; beyond it may be the stack of another.
    long descriptor = thread.threadPointer().orElse(0);
    long end = descriptor > top ? Math.min(descriptor, mapping.get().end()) : mapping.get().end();
    Bytes stack = structs.memory().readUpTo(top, (int) Math.min(end - top, MAX_STACK));
    for (int at = 0; at + 2 * Structs.WORD <= stack.size(); at += Structs.WORD) {
      long first = stack.i64(at + structs.layout().get(GC_HEAD_NEXT)) & ~LINK_FLAGS;
      long last = stack.i64(at + structs.layout().get(GC_HEAD_PREVIOUS)) & ~LINK_FLAGS;
      if (isOffStack(first, mapping.get())
          && isOffStack(last, mapping.get())
          && closesList(top + at, first, last)) {
        return true;
      }
    }
    return false;
  }

  private boolean isOffStack(long address, Mapping stack) {
    return !stack.contains(address) && addressSpace.mappingAt(address).isPresent();
  }

  private boolean closesList(long head, long first, long last) {
    try {
      Types types = new Types(structs);
      return (structs.word(last, GC_HEAD_NEXT) & ~LINK_FLAGS) == head
          && (structs.word(first, GC_HEAD_PREVIOUS) & ~LINK_FLAGS) == head
          && types.isType(types.of(structs.at(first, GC_HEAD_SIZE)));
    } catch (MemoryFault e) {
      return false;
    }
  }
}
