package dev.pydx.inspect;

import dev.pydx.evidence.IdlePool;
import dev.pydx.python.FrameReader;
import dev.pydx.python.sync.Pools;
import dev.pydx.python.sync.Pools.Pool;
import dev.pydx.python.sync.Pools.Work;
import dev.pydx.target.NativeThread;
import dev.pydx.target.ProcessInfo;
import dev.pydx.target.Target;
import dev.pydx.target.proc.Status;
import dev.pydx.target.proc.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/**
 * Finds the pools of a live process whose results can never come. A task is always in a pipe, whose
 * reader is then awake, or in the hands of a thread; so if all of them sleep at once, it is lost.
 */
final class PoolCollector {
  /** A thread that was paused for a snapshot must run again before it is seen asleep. */
  private static final int ATTEMPTS = 40;

  private static final Duration BETWEEN_ATTEMPTS = Duration.ofMillis(20);

  private PoolCollector() {}

  static List<IdlePool> collect(Target target, Snapshot snapshot) {
    List<IdlePool> idle = new ArrayList<>();
    if (target.process().kind() != ProcessInfo.Kind.LIVE || !sharesPids(snapshot)) {
      return idle;
    }
    for (Snapshot.Reading reading : snapshot.readings()) {
      Optional<FrameReader> frames = reading.runtime().frameReader();
      if (frames.isPresent()) {
        for (Pool pool : new Pools(frames.get(), reading.state()).expectant()) {
          confirm(target.process().pid(), pool).ifPresent(idle::add);
        }
      }
    }
    return idle;
  }

  private static boolean sharesPids(Snapshot snapshot) {
    for (NativeThread thread : snapshot.threads()) {
      if (thread.id() != thread.ownId()) {
        return false;
      }
    }
    return true;
  }

  private static Optional<IdlePool> confirm(int pid, Pool pool) {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      List<Long> before = sleeps(pool);
      boolean reading = false;
      for (int worker : pool.workers()) {
        Work work =
            Relative.read(worker, it -> Optional.of(Pools.workOf(it.state()))).orElse(Work.BUSY);
        if (work == Work.BUSY) {
          return Optional.empty();
        }
        reading |= work == Work.READING;
      }
      List<Pool> now =
          Relative.read(pid, it -> Optional.of(new Pools(it.frames(), it.state()).expectant()))
              .orElse(List.of());
      if (!now.contains(pool)) {
        return Optional.empty();
      } else if (!before.isEmpty() && before.equals(sleeps(pool))) {
        return Optional.of(
            new IdlePool(pool.jobs().size(), pool.workers(), pool.handlers(), reading));
      }
      LockSupport.parkNanos(BETWEEN_ATTEMPTS.toNanos());
    }
    return Optional.empty();
  }

  /** How often each of a pool's threads and workers has left the CPU; empty unless all sleep. */
  private static List<Long> sleeps(Pool pool) {
    List<Integer> all = new ArrayList<>(pool.handlers());
    all.addAll(pool.workers());
    List<Long> switches = new ArrayList<>();
    for (int id : all) {
      Optional<Status> status = Task.of(id).status().filter(Status::interruptible);
      if (status.isEmpty()) {
        return List.of();
      }
      switches.add(status.get().contextSwitches());
    }
    return switches;
  }
}
