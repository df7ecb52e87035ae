package dev.pydx.target.control;

import dev.pydx.target.SignalInfo;
import dev.pydx.target.proc.Denial;
import dev.pydx.target.proc.Status;
import dev.pydx.target.proc.Task;
import java.util.List;
import java.util.Optional;

/** One run of a command: its start, and the loop that answers each event of its processes. */
final class Supervision {
  private static final int CANNOT_EXECUTE = 126;
  private static final int NOT_FOUND = 127;
  private static final int ENOEXEC = 8;
  private static final int EACCES = 13;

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

  private Supervision(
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

  static int run(
      Kernel kernel, Ptrace ptrace, List<String> words, boolean follow, Control.Events events) {
    String name = words.getFirst();
    Inheritance given = Inheritance.of(words);
    Optional<ProgramFile> program = ProgramFile.find(kernel, given);
    if (program.isEmpty()) {
      events.notice("cannot run " + name + ": command not found; check its name and PATH");
      return NOT_FOUND;
    }
    if (Signals.has(given.ignoredSignals(), Signals.CHLD)) {
      // The kernel would discard the command's status.
      long standard = Signals.action(kernel, Signals.SIG_DFL);
      kernel.require(Syscall.RT_SIGACTION, Signals.CHLD, standard, 0, Signals.SET_SIZE);
    }
    SignalInbox inbox = new SignalInbox(kernel, SignalRelay.RELAYED);
    try {
      Spawn spawn = new Spawn(kernel, program.get(), given);
      int error = -spawn.pid();
      if (spawn.pid() > 0) {
        Supervision supervision = new Supervision(kernel, ptrace, events, name, spawn.pid(), inbox);
        supervision.attach(program.get(), follow);
        spawn.release();
        int status = supervision.watch();
        error = spawn.finish();
        if (error == 0) {
          return status;
        }
      }
      events.notice("cannot run " + name + ": " + explain(error, program.get()));
      return error == Kernel.ENOENT ? NOT_FOUND : CANNOT_EXECUTE;
    } finally {
      inbox.close(kernel);
    }
  }

  private static String explain(int error, ProgramFile program) {
    return switch (error) {
      case Kernel.ENOENT ->
          program.isRegular()
              ? "its interpreter or loader is missing; check its first line"
              : "no such file; check the path";
      case EACCES ->
          program.isRegular()
              ? "permission denied; make it executable"
              : "not a file that may be executed; check the path";
      case ENOEXEC -> "not a program for this machine; check the file";
      default -> "the system refused with errno " + error + "; check the path and your limits";
    };
  }

  private void attach(ProgramFile program, boolean follow) {
    String unwatched = name + " runs unwatched, so a crash will not be diagnosed: ";
    int options = Ptrace.FOLLOW_THREADS | (follow ? Ptrace.FOLLOW_CHILDREN : 0);
    if (policy.isPrivileged(program)) {
      events.notice(
          unwatched
              + "it is setuid or has capabilities, which tracing takes away; run pydx as root");
    } else if (ptrace.seize(command, options) != 0) {
      Status child = Task.of(command).status().or(Task.self()::status).orElseThrow();
      events.notice(unwatched + Denial.ofTracing(child));
    }
  }

  private int watch() {
    Thread.ofPlatform().name("pydx-signals").daemon().start(relay);
    Event event = ptrace.next();
    while (event.thread() != command || !event.ended()) {
      answer(event);
      event = ptrace.next();
    }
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
