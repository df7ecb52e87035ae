package dev.pydx.python;

import dev.pydx.target.Memory;
import dev.pydx.target.MemoryFault;
import dev.pydx.target.NativeThread;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the OS thread behind the ids that CPython records. */
final class OsThreads {
  /** In glibc's {@code struct pthread} on x86-64 (nptl/descr.h); musl also starts with itself. */
  private static final int PTHREAD_SELF = 0;

  private static final int PTHREAD_TID = 0x2d0;

  private final Memory memory;
  private final int pid;
  private final Map<Long, NativeThread> byPointer = new HashMap<>();
  private final Map<Long, NativeThread> byOwnId = new HashMap<>();

  OsThreads(Memory memory, int pid, List<NativeThread> threads) {
    this.memory = memory;
    this.pid = pid;
    for (NativeThread thread : threads) {
      byOwnId.put((long) thread.ownId(), thread);
      if (thread.threadPointer().isPresent()) {
        byPointer.put(thread.threadPointer().getAsLong(), thread);
      }
    }
  }

  /** The thread with a {@code pthread_t} and, unless it is 0, with the kernel's id it had then. */
  @Nullable NativeThread find(long ident, long nativeId) {
    NativeThread thread = withIdent(ident);
    if (nativeId == 0) {
      return thread;
    }
    // Early 3.11 keeps the parent's id after a fork. In any other thread a different id means that
    // the state outlived its thread, whose pthread_t was given out again.
    return thread != null && thread.id() == pid ? thread : byOwnId.get(nativeId);
  }

  private @Nullable NativeThread withIdent(long ident) {
    NativeThread thread = byPointer.get(ident);
    if (thread != null || ident == 0) {
      return ident == 0 ? null : thread;
    }
    try {
      return memory.i64(ident + PTHREAD_SELF) == ident
          ? byOwnId.get((long) memory.i32(ident + PTHREAD_TID))
          : null;
    } catch (MemoryFault e) {
      return null;
    }
  }
}
