package dev.pydx.target.live;

import dev.pydx.target.AddressSpace;
import dev.pydx.target.Limitation;
import dev.pydx.target.Mapping;
import dev.pydx.target.NativeThread;
import dev.pydx.target.Target;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The threads of a process that goes on running. Sleeping threads are left asleep, so a reading
 * counts only if none of them woke meanwhile; otherwise it is made again.
 */
final class RunningThreads implements ThreadSource {
  private static final int MIN_ATTEMPTS = 4;
  private static final int MAX_ATTEMPTS = 100;
  private static final long RETRY_NANOS = Duration.ofMillis(250).toNanos();
  private static final int RED_ZONE = 128;
  private static final long MAX_STACK = 16 << 20;

  private final int pid;
  private final boolean mayPause;
  private final SnapshotMemory memory;
  private final AddressSpace addressSpace;
  private List<Limitation> limitations = List.of();

  RunningThreads(int pid, boolean mayPause, SnapshotMemory memory, AddressSpace addressSpace) {
    this.pid = pid;
    this.mayPause = mayPause;
    this.memory = memory;
    this.addressSpace = addressSpace;
  }

  @Override
  public <T> T snapshot(Target.Detail detail, Function<List<NativeThread>, T> reader) {
    memory.startSnapshot();
    try {
      boolean pausesAll = mayPause && detail == Target.Detail.NATIVE_STACKS;
      Optional<T> result = pausesAll ? readCopy(detail, reader) : Optional.empty();
      return result.isPresent() ? result.get() : readInPause(detail, reader);
    } finally {
      memory.endSnapshot();
    }
  }

  /**
   * Learns on the running process which pages the reader wants, pauses it only to copy those, and
   * reads the copy. Empty if the reader then wants more; it is at least warm by then.
   */
  private <T> Optional<T> readCopy(Target.Detail detail, Function<List<NativeThread>, T> reader) {
    List<NativeThread> threads;
    try (Snapshot snapshot = new Snapshot(pid, mayPause, detail)) {
      threads = snapshot.glance();
      copy(threads, detail);
      var _ = reader.apply(threads);
      int attempts = 0;
      do {
        if (attempts++ == MIN_ATTEMPTS) {
          return Optional.empty();
        }
        threads = snapshot.settle();
        copy(threads, detail);
      } while (!snapshot.verify());
      limitations = snapshot.limitations();
    }
    long reads = memory.reads();
    T result = reader.apply(threads);
    return memory.reads() == reads ? Optional.of(result) : Optional.empty();
  }

  private <T> T readInPause(Target.Detail detail, Function<List<NativeThread>, T> reader) {
    try (Snapshot snapshot = new Snapshot(pid, mayPause, detail)) {
      T result = read(snapshot, detail, reader);
      limitations = snapshot.limitations();
      return result;
    }
  }

  private void copy(List<NativeThread> threads, Target.Detail detail) {
    memory.refresh();
    if (detail == Target.Detail.NATIVE_STACKS) {
      threads.forEach(this::keepStack);
    }
  }

  @Override
  public List<Limitation> limitations() {
    return limitations;
  }

  private <T> T read(
      Snapshot snapshot, Target.Detail detail, Function<List<NativeThread>, T> reader) {
    long deadline = 0;
    for (int attempt = 1; ; attempt++) {
      List<NativeThread> threads = snapshot.settle();
      if (attempt == 1) {
        deadline = System.nanoTime() + RETRY_NANOS;
      }
      boolean last =
          attempt == MAX_ATTEMPTS || (attempt >= MIN_ATTEMPTS && System.nanoTime() - deadline > 0);
      copy(threads, detail);
      // The first attempt has learned no pages yet, so only what the reader does can tell.
      boolean copiedAtRest = attempt > 1 && snapshot.verify();
      if (attempt == 1 || copiedAtRest || last) {
        long reads = memory.reads();
        T result = reader.apply(threads);
        if ((copiedAtRest && memory.reads() == reads) || snapshot.verify() || last) {
          return result;
        }
      }
    }
  }

  private void keepStack(NativeThread thread) {
    if (thread.registers().isPresent()) {
      long sp = thread.registers().get().sp();
      Optional<Mapping> stack = addressSpace.mappingAt(sp);
      long end = Math.min(sp + MAX_STACK, stack.isPresent() ? stack.get().end() : Long.MAX_VALUE);
      memory.keep(sp - RED_ZONE, sp);
      memory.keep(sp, end);
    }
  }
}
