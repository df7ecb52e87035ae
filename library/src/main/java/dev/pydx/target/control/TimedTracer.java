package dev.pydx.target.control;

import dev.pydx.target.proc.Task;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/**
 * A tracer that lasts only until a deadline. When its thread ends, the kernel lets go of every
 * tracee without waking it, and the tree can be read like any other. It is not the command's
 * parent, whose end would count as the parent's death (PR_SET_PDEATHSIG).
 */
final class TimedTracer implements AutoCloseable {
  /** The signal by which the JDK, too, interrupts a system call. */
  private static final int INTERRUPT = Signals.LAST - 2;

  private static final long REPEAT_NANOS = Duration.ofMillis(5).toNanos();
  private static final long EXIT_NANOS = Duration.ofSeconds(5).toNanos();

  private final TracerThread thread = new TracerThread();
  private final Kernel kernel = thread.call(Kernel::new);
  private final Ptrace ptrace = thread.call(() -> new Ptrace(kernel));
  private final int id = thread.call(() -> (int) kernel.call(Syscall.GETTID));
  private final SignalInbox inbox;
  private final long deadline;
  private final Thread alarm = Thread.ofPlatform().name("pydx-alarm").unstarted(this::ring);
  private volatile boolean closed;

  TimedTracer(Duration limit, SignalInbox inbox) {
    this.inbox = inbox;
    this.deadline = System.nanoTime() + limit.toNanos();
    thread.run(() -> {
      long set = kernel.words(Signals.setOf(INTERRUPT));
      kernel.require(Syscall.RT_SIGPROCMASK, Signals.SIG_UNBLOCK, set, 0, Signals.SET_SIZE);
    });
    alarm.setDaemon(true);
    alarm.start();
  }

  /** The only thread that may use {@link #kernel}, {@link #ptrace} and {@link #next}. */
  TracerThread thread() {
    return thread;
  }

  Kernel kernel() {
    return kernel;
  }

  Ptrace ptrace() {
    return ptrace;
  }

  int id() {
    return id;
  }

  /** The next event of a tracee or of any child of pydx. Empty once the time is up. */
  Optional<Event> next() {
    Optional<Event> event = Optional.empty();
    while (event.isEmpty() && System.nanoTime() - deadline < 0) {
      event = ptrace.nextUnlessInterrupted();
    }
    return event;
  }

  /** Returns when nothing is traced any more. */
  @Override
  public void close() {
    closed = true;
    LockSupport.unpark(alarm);
    try (thread) {
      thread.run(kernel::close);
    }
    int self = Task.self().status().orElseThrow().process();
    long end = System.nanoTime() + EXIT_NANOS;
    while (Task.of(self, id).status().isPresent() && System.nanoTime() - end < 0) {
      LockSupport.parkNanos(REPEAT_NANOS);
    }
  }

  /** A signal that comes just before the tracer starts to wait is lost, so it is repeated. */
  private void ring() {
    while (!closed && System.nanoTime() - deadline < 0) {
      LockSupport.parkNanos(deadline - System.nanoTime());
    }
    try (Kernel own = new Kernel()) {
      while (!closed) {
        inbox.interruptBy(own, INTERRUPT);
        own.call(Syscall.TGKILL, own.call(Syscall.GETPID), id, INTERRUPT);
        LockSupport.parkNanos(REPEAT_NANOS);
      }
    }
  }
}
