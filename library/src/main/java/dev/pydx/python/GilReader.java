package dev.pydx.python;

import static dev.pydx.python.layout.Field.GIL_ENABLED;
import static dev.pydx.python.layout.Field.GIL_LAST_HOLDER;
import static dev.pydx.python.layout.Field.GIL_LOCKED;
import static dev.pydx.python.layout.Field.GIL_SIZE;
import static dev.pydx.python.layout.Field.INTERPRETER_GIL;
import static dev.pydx.python.layout.Field.RUNTIME_GIL;
import static dev.pydx.python.layout.Field.THREAD_ACTIVE_MASK;
import static dev.pydx.python.layout.Field.THREAD_ATTACHED;
import static dev.pydx.python.layout.Field.THREAD_STATE;
import static dev.pydx.python.layout.Field.THREAD_STATUS;

import dev.pydx.python.PythonThread.Gil;
import dev.pydx.python.layout.Layout;
import dev.pydx.python.object.Structs;
import dev.pydx.target.MemoryFault;
import dev.pydx.target.NativeThread;
import dev.pydx.target.SystemCall;
import org.jspecify.annotations.Nullable;

/** Says how a thread state stands with its interpreter's GIL (Python/ceval_gil.c). */
final class GilReader {
  /** Where a version records which thread state runs. */
  private enum Holder {
    /** Through 3.11 there is one GIL, and one global pointer. */
    GLOBAL_POINTER,
    /** 3.12 moves the pointer into thread-local storage, and flags the state as active. */
    ACTIVE_FLAG,
    /** From 3.13 a state is attached or detached, with or without a GIL. */
    ATTACHMENT;

    static Holder of(Layout layout) {
      return layout.has(THREAD_STATE)
          ? ATTACHMENT
          : layout.has(THREAD_ACTIVE_MASK) ? ACTIVE_FLAG : GLOBAL_POINTER;
    }
  }

  private static final long SYS_FUTEX = 202;

  /** A timed wait that was interrupted goes on under this number, with the same arguments. */
  private static final long SYS_RESTART = 219;

  /** The size of {@code pthread_mutex_t}; a condition's futex words lie within it too. */
  private static final int LOCK_SIZE = 48;

  private static final int SEMAPHORE_SIZE = 32;

  private final Structs structs;
  private final Globals globals;
  private final Holder holder;

  GilReader(Structs structs, Globals globals) {
    this.structs = structs;
    this.globals = globals;
    this.holder = Holder.of(structs.layout());
  }

  Gil stateOf(long thread, long interpreter, @Nullable NativeThread owner) {
    try {
      long gil = gilOf(interpreter);
      Gil state = holding(thread, gil);
      return state != Gil.HELD && owner != null && waits(owner, gil) ? Gil.WAITING : state;
    } catch (MemoryFault e) {
      return Gil.UNKNOWN;
    }
  }

  boolean isEnabled(long interpreter) {
    try {
      return !structs.has(GIL_ENABLED) || structs.i32(gilOf(interpreter), GIL_ENABLED) != 0;
    } catch (MemoryFault e) {
      return false;
    }
  }

  /** The address of the GIL's state, or 0 where it is no struct or is not made yet. */
  long gilOf(long interpreter) {
    if (structs.has(INTERPRETER_GIL)) {
      return structs.word(interpreter, INTERPRETER_GIL);
    }
    return structs.has(RUNTIME_GIL) ? structs.at(globals.runtime(), RUNTIME_GIL) : 0;
  }

  private Gil holding(long thread, long gil) {
    Layout layout = structs.layout();
    if (holder == Holder.ATTACHMENT) {
      boolean attached = structs.i32(thread, THREAD_STATE) == layout.get(THREAD_ATTACHED);
      return attached ? Gil.HELD : Gil.RELEASED;
    }
    if (holder == Holder.ACTIVE_FLAG) {
      boolean active = (structs.i32(thread, THREAD_STATUS) & layout.get(THREAD_ACTIVE_MASK)) != 0;
      return active ? heldUnlessUnlocked(gil) : Gil.RELEASED;
    }
    if (globals.currentThread() == 0) {
      return Gil.UNKNOWN;
    }
    long current = structs.memory().i64(globals.currentThread());
    if (current == thread) {
      return heldUnlessUnlocked(gil);
    }
    // Between taking the lock and becoming current, or after PyThreadState_Swap(NULL).
    boolean between =
        current == 0
            && gil != 0
            && structs.i32(gil, GIL_LOCKED) == 1
            && structs.word(gil, GIL_LAST_HOLDER) == thread;
    return between ? Gil.UNKNOWN : Gil.RELEASED;
  }

  /** {@code PyEval_ReleaseLock} unlocks the GIL and leaves the state current. */
  private Gil heldUnlessUnlocked(long gil) {
    return gil != 0 && structs.i32(gil, GIL_LOCKED) == 0 ? Gil.UNKNOWN : Gil.HELD;
  }

  private boolean waits(NativeThread owner, long gil) {
    SystemCall call = owner.systemCall().orElse(null);
    if (call == null || (call.number() != SYS_FUTEX && call.number() != SYS_RESTART)) {
      return false;
    }
    long futex = call.arguments().getFirst();
    if (gil != 0) {
      return within(futex, gil, structs.layout().get(GIL_SIZE));
    }
    for (long lock : globals.gilWaits()) {
      if (within(futex, lock, LOCK_SIZE)) {
        return true;
      }
    }
    return globals.gilLock() != 0
        && within(futex, structs.memory().i64(globals.gilLock()), SEMAPHORE_SIZE);
  }

  private static boolean within(long address, long start, int size) {
    return start != 0 && address >= start && address < start + size;
  }
}
