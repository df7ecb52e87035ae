package dev.pydx.target.control;

import dev.pydx.target.proc.Stat;
import dev.pydx.target.proc.Task;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Stops pydx after its command has stopped, so that the shell sees the job stop. A stopped tracer
 * holds up its tracees, so pydx stops only if whoever resumes the job will resume pydx too: when it
 * got a stop signal itself, or when a command at a terminal suspends itself.
 */
final class JobControl {
  private static final long SETTLE_NANOS = Duration.ofSeconds(1).toNanos();
  private static final long POLL_NANOS = Duration.ofMillis(10).toNanos();
  private static final int SETTLED_POLLS = 3;

  private final SignalInbox inbox;
  private final int command;

  private volatile boolean asked;

  /** The signal that has stopped the command, or 0. */
  private volatile int stopSignal;

  JobControl(SignalInbox inbox, int command) {
    this.inbox = inbox;
    this.command = command;
  }

  boolean isStopped() {
    return stopSignal != 0;
  }

  /** From the tracer: the command has sent itself a stop signal. */
  void suspendsItself() {
    if (Task.self().stat().orElseThrow().terminal() != 0) {
      asked = true;
    }
  }

  /** From the tracer: the command has stopped. */
  void stopped(Kernel kernel, int signal) {
    stopSignal = signal;
    inbox.wake(kernel);
  }

  /** From the tracer: the command runs. */
  void continued() {
    stopSignal = 0;
  }

  /** From the relay: pydx got a signal, or with 0 a call from {@link #stopped}. */
  void signalled(Kernel kernel, int signal) {
    if (signal == Signals.CONT) {
      asked = false;
    } else if (Signals.has(Signals.STOPS, signal)) {
      asked = true;
    }
    int stoppedBy = stopSignal;
    if (asked && stoppedBy != 0) {
      letDescendantsStop();
      stopSelf(kernel, stoppedBy);
    }
  }

  /** One that has a handler for SIGTSTP needs its tracer, or it would stop only after "fg". */
  private void letDescendantsStop() {
    int group = Task.self().stat().orElseThrow().group();
    List<Task> members =
        ProcessHandle.current()
            .descendants()
            .map(process -> Task.of((int) process.pid()))
            .filter(task -> task.stat().map(Stat::group).orElse(0) == group)
            .toList();
    long deadline = System.nanoTime() + SETTLE_NANOS;
    int settled = 0;
    while (settled < SETTLED_POLLS && isStopped() && System.nanoTime() - deadline < 0) {
      settled = members.stream().allMatch(JobControl::standsStill) ? settled + 1 : 0;
      LockSupport.parkNanos(POLL_NANOS);
    }
  }

  private static boolean standsStill(Task task) {
    return task.status().map(s -> s.stopped() || s.stoppedForTracer() || s.dead()).orElse(true);
  }

  /** The signal is made pending before the last check, since SIGCONT discards a pending stop. */
  private void stopSelf(Kernel kernel, int stoppedBy) {
    int signal = stoppedBy == Signals.STOP ? Signals.TSTP : stoppedBy;
    long set = kernel.words(Signals.setOf(signal));
    kernel.require(Syscall.RT_SIGPROCMASK, Signals.SIG_BLOCK, set, 0, Signals.SET_SIZE);
    kernel.call(Syscall.TGKILL, kernel.call(Syscall.GETPID), kernel.call(Syscall.GETTID), signal);
    long action = Signals.action(kernel, commandStaysStopped() ? Signals.SIG_DFL : Signals.SIG_IGN);
    kernel.require(Syscall.RT_SIGACTION, signal, action, 0, Signals.SET_SIZE);
    kernel.require(Syscall.RT_SIGPROCMASK, Signals.SIG_UNBLOCK, set, 0, Signals.SET_SIZE);
    inbox.catchSignal(kernel, signal);
    asked = false;
  }

  private boolean commandStaysStopped() {
    return Task.of(command)
        .status()
        .map(status ->
            status.stopped()
                || (status.stoppedForTracer()
                    && !Signals.has(status.pendingSignals(), Signals.CONT)
                    && isStopped()))
        .orElse(false);
  }
}
