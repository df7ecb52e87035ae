package dev.pydx.target.control;

import dev.pydx.target.FatalSignal;
import dev.pydx.target.Registers;
import dev.pydx.target.SignalInfo;
import dev.pydx.target.control.Control.Pause;
import dev.pydx.target.control.Control.PausedThread;
import dev.pydx.target.proc.ProcessMemory;
import dev.pydx.target.proc.Stat;
import dev.pydx.target.proc.Status;
import dev.pydx.target.proc.Task;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Tells the faults that kill a traced process from those that it handles, and reports the first.
 */
final class CrashWatch {
  private static final Duration PATIENCE = Duration.ofSeconds(2);
  private static final int TERMINATING_SIGNAL_MASK = 0x7f;

  private final Ptrace ptrace;
  private final Control.Events events;
  private final Map<Integer, HandledFault> handled = new HashMap<>();
  private final Set<Integer> reported = new HashSet<>();

  CrashWatch(Ptrace ptrace, Control.Events events) {
    this.ptrace = ptrace;
    this.events = events;
  }

  /** Deals with a thread that is about to take one of {@link Signals#CRASHES}, and resumes it. */
  void deliver(int thread, int signal) {
    Optional<Status> status = Task.of(thread).status();
    Optional<SignalInfo> info = ptrace.signalInfo(thread);
    if (status.isEmpty() || info.isEmpty()) {
      ptrace.resume(thread, signal);
    } else if (info.get().number() != signal) {
      // Another thread has ended the process since, and this one is now at the stop for its exit.
      return;
    } else if (isFatal(status.get(), info.get())) {
      crash(thread, status.get(), info.get());
    } else {
      remember(thread, info.get());
      ptrace.resume(thread, signal);
    }
  }

  /**
   * Looks at a thread that is about to exit, while its memory is still there. The kernel delivers
   * some signals without asking the tracer, such as the SIGSYS of a seccomp filter.
   */
  void exiting(int thread) {
    int signal = (int) ptrace.eventMessage(thread) & TERMINATING_SIGNAL_MASK;
    if (!Signals.has(Signals.CRASHES, signal)) {
      return;
    }
    Task task = Task.of(thread);
    int pid = task.status().map(Status::process).orElse(thread);
    if (task.stat().map(Stat::killedBySignal).orElse(false) && !reported.contains(pid)) {
      Pause pause = pauseAll(pid);
      int guilty = thread;
      for (PausedThread other : pause.threads()) {
        if (Task.of(other.id()).stat().map(Stat::dumpedCore).orElse(false)) {
          guilty = other.id();
        }
      }
      report(pid, guilty, new SignalInfo(signal, Signals.SI_KERNEL, 0, 0), pause);
    }
  }

  /** Forgets a thread that has ended, or has started another program. */
  void forget(int thread) {
    handled.remove(thread);
    reported.remove(thread);
  }

  private static boolean isFatal(Status status, SignalInfo info) {
    // For a fault that is blocked or ignored, the kernel has restored the default action by now.
    long survived = status.caughtSignals() | status.ignoredSignals();
    boolean immune = status.ownProcess() == 1 && !info.raisedByKernel();
    return !Signals.has(survived, info.number()) && !immune;
  }

  private void crash(int thread, Status status, SignalInfo info) {
    int pid = status.process();
    boolean first = !reported.contains(pid);
    if (first) {
      Pause pause = pauseAll(pid);
      // Until it stopped, another thread could install a handler, or end the process.
      boolean stillFatal = Task.of(thread).status().map(now -> isFatal(now, info)).orElse(false);
      if (!ptrace.signalInfo(thread).equals(Optional.of(info))) {
        return;
      } else if (!stillFatal) {
        remember(thread, info);
        ptrace.resume(thread, info.number());
        return;
      }
      report(pid, thread, info, pause);
    }
    if (status.ownProcess() == 1) {
      // No fault kills the init of a pid namespace while it is traced. Set free, it faults again.
      ptrace.detach(thread, info.number());
    } else {
      ptrace.resume(thread, info.number());
      if (first) {
        // The other threads stay stopped until the signal has taken effect: one might call exit.
        ptrace.await(thread, System.nanoTime() + PATIENCE.toNanos());
      }
    }
  }

  private void report(int pid, int thread, SignalInfo info, Pause pause) {
    reported.add(pid);
    events.crashed(pid, fatalSignal(thread, info, pause), pause);
  }

  private FatalSignal fatalSignal(int thread, SignalInfo info, Pause pause) {
    // A handler that re-raises with kill() lets the kernel pick any thread to take the signal.
    int ownPid = Task.of(thread).status().map(Status::ownProcess).orElse(0);
    boolean fromItself = info.code() == Signals.SI_USER && info.sender() == ownPid;
    FatalSignal found = new FatalSignal(thread, info, Optional.empty());
    for (PausedThread candidate : pause.threads()) {
      if (candidate.id() == thread || (fromItself && found.original().isEmpty())) {
        Optional<FatalSignal.Original> original = openFault(candidate);
        if (original.isPresent()) {
          found = new FatalSignal(candidate.id(), info, original);
        }
      }
    }
    return found;
  }

  private Optional<FatalSignal.Original> openFault(PausedThread thread) {
    HandledFault fault = handled.get(thread.id());
    if (fault == null) {
      return Optional.empty();
    }
    Task task = Task.of(thread.id());
    try (ProcessMemory memory = new ProcessMemory(task)) {
      return fault.isOpen(thread.registers(), memory, task)
          ? Optional.of(fault.fault())
          : Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** Keeps a fault that goes to a handler, unless it arose from handling an earlier one. */
  private void remember(int thread, SignalInfo info) {
    Optional<Registers> registers = ptrace.registers(thread).map(RegisterSet::registers);
    if (registers.isEmpty()) {
      return;
    }
    Task task = Task.of(thread);
    try (ProcessMemory memory = new ProcessMemory(task)) {
      HandledFault earlier = handled.get(thread);
      if (earlier == null || !earlier.isOpen(registers.get(), memory, task)) {
        handled.put(thread, new HandledFault(info, registers.get(), memory));
      }
    } catch (IOException e) {
      handled.remove(thread);
    }
  }

  /** Stops every thread of a process. The stops stay pending, for the event loop to end. */
  private Pause pauseAll(int pid) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    Set<Integer> seen = new HashSet<>();
    List<PausedThread> paused = new ArrayList<>();
    List<Integer> late = new ArrayList<>();
    List<Integer> fresh = Task.of(pid).threads();
    while (!fresh.isEmpty()) {
      seen.addAll(fresh);
      for (int thread : fresh) {
        if (ptrace.await(thread, System.nanoTime()).isEmpty()) {
          ptrace.interrupt(thread);
        }
      }
      for (int thread : fresh) {
        if (Attachment.isAlive(thread)) {
          ptrace.await(thread, deadline);
          Optional<RegisterSet> registers = ptrace.registers(thread);
          if (registers.isPresent()) {
            paused.add(registers.get().toThread(thread));
          } else if (Attachment.isAlive(thread)) {
            late.add(thread);
          }
        }
      }
      fresh = Task.of(pid).threads();
      fresh.removeAll(seen);
    }
    return new Pause(paused, late, List.of());
  }
}
