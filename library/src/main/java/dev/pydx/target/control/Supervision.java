package dev.pydx.target.control;

import dev.pydx.target.SignalInfo;
import dev.pydx.target.proc.Denial;
import dev.pydx.target.proc.Status;
import dev.pydx.target.proc.Task;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;

/** The loop that answers each event of a command's processes. */
final class Supervision {
  /** Descendants that outlive the command could make events for ever. */
  private static final int MAX_LAST_EVENTS = 1000;

  private final Kernel kernel;
  private final Ptrace ptrace;
  private final Control.Events events;
  private final String name;
  private final int command;
  private final CrashWatch crashes;
  private final ExecPolicy policy;
  private final JobControl job;
  private final SignalRelay relay;

  /** Why the command's own process was let go, if it was. */
  private Optional<String> detached = Optional.empty();

  Supervision(
      Kernel kernel,
      Ptrace ptrace,
      Control.Events events,
      String name,
      int command,
      SignalInbox inbox) {
    this.kernel = kernel;
    this.ptrace = ptrace;
    this.events = events;
    this.name = name;
    this.command = command;
    this.job = new JobControl(inbox, command);
    this.relay = new SignalRelay(inbox, job, command, inbox.waiting(kernel));
    this.crashes = new CrashWatch(ptrace, events);
    this.policy = new ExecPolicy(kernel, events);
  }

  void attach(boolean privileged, boolean follow) {
    String unwatched = name + " runs unwatched, so a crash will not be diagnosed: ";
    int options = Ptrace.FOLLOW_THREADS | (follow ? Ptrace.FOLLOW_CHILDREN : 0);
    if (privileged) {
      events.notice(
          unwatched
              + "it is setuid or has capabilities, which tracing takes away; run pydx as root");
    } else if (ptrace.seize(command, options) != 0) {
      Status child = Task.of(command).status().or(Task.self()::status).orElseThrow();
      events.notice(unwatched + Denial.ofTracing(child));
    }
  }

  /** The command's status, or nothing if {@code source} runs dry before its end. */
  OptionalInt watch(Supplier<Optional<Event>> source) {
    Thread.ofPlatform().name("pydx-signals").daemon().start(relay);
    for (Optional<Event> next = source.get(); next.isPresent(); next = source.get()) {
      if (next.get().thread() == command && next.get().ended()) {
        return OptionalInt.of(finish(next.get()));
      }
      answer(next.get());
    }
    return OptionalInt.empty();
  }

  private int finish(Event event) {
    answer(event);
    // A descendant may have crashed at the same moment.
    Optional<Event> last = ptrace.poll();
    for (int i = 0; i < MAX_LAST_EVENTS && last.isPresent(); i++) {
      answer(last.get());
      last = ptrace.poll();
    }
    if (detached.isPresent() && event.killed() && Signals.has(Signals.CRASHES, event.signal())) {
      events.notice(
          name + " crashed unwatched, because " + detached.get() + "; diagnose its core instead");
    }
    return event.shellStatus();
  }

  private void answer(Event event) {
    int thread = event.thread();
    if (thread == command) {
      tellJob(event);
    }
    if (!event.trapped()) {
      ptrace.collect(event);
      crashes.forget(thread);
    } else if (event.isGroupStop()) {
      ptrace.listen(thread);
    } else if (event.signalToDeliver() != 0) {
      deliver(thread, event.signal());
    } else if (event.ptraceEvent() == Event.PTRACE_EVENT_EXEC) {
      executed(event);
    } else {
      if (event.ptraceEvent() == Event.PTRACE_EVENT_EXIT) {
        crashes.exiting(thread);
      }
      ptrace.resume(thread, 0);
    }
  }

  private void tellJob(Event event) {
    if (event.isGroupStop() || (!event.trapped() && !event.ended())) {
      job.stopped(kernel, event.signal());
    } else {
      job.continued();
    }
  }

  private void deliver(int thread, int signal) {
    if (Signals.has(SignalRelay.RELAYED | Signals.STOPS, signal) && isInCommand(thread)) {
      ptrace.signalInfo(thread).ifPresent(this::commandTakes);
    }
    if (Signals.has(Signals.CRASHES, signal)) {
      crashes.deliver(thread, signal);
    } else {
      ptrace.resume(thread, signal);
    }
  }

  private void commandTakes(SignalInfo info) {
    relay.delivered(info);
    if (info.sender() == command && Signals.has(Signals.STOPS, info.number())) {
      job.suspendsItself();
    }
  }

  private boolean isInCommand(int thread) {
    return thread == command || kernel.call(Syscall.TGKILL, command, thread, 0) == 0;
  }

  private void executed(Event event) {
    int pid = event.thread();
    // After an exec in another thread than the first, ptrace takes no request before this.
    ptrace.collect(event);
    crashes.forget(pid);
    Optional<String> reason = policy.reasonToDetach(pid);
    if (reason.isEmpty()) {
      ptrace.resume(pid, 0);
      return;
    }
    ptrace.detach(pid, 0);
    if (pid == command) {
      detached = reason;
    }
  }
}
