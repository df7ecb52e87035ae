package dev.pydx.target.control;

import dev.pydx.target.FatalSignal;
import dev.pydx.target.Registers;
import dev.pydx.target.SystemCall;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntPredicate;

/**
 * Control over other processes. It owns the one thread from which the system takes a debugger's
 * requests. However that thread ends, by {@link #close} or by the death of pydx, every process goes
 * on as if it had never been traced.
 */
public interface Control extends AutoCloseable {
  /** A thread that stands still, with every general register. */
  record PausedThread(
      int id, Registers registers, long threadPointer, Optional<SystemCall> systemCall) {}

  /**
   * The outcome of pausing. A thread that has ended, or was no longer wanted, is in no list.
   *
   * @param late the threads that had not stopped by the deadline
   * @param denied the threads that the system does not let pydx pause
   */
  record Pause(List<PausedThread> threads, List<Integer> late, List<Integer> denied) {}

  /**
   * What happens to a supervised command. Calls come from the tracer thread, and must not throw.
   */
  interface Events {
    /** A process is about to die of a fault. It stands still until this returns. */
    void crashed(int pid, FatalSignal signal, Pause pause);

    /** One line that the user should see. */
    void notice(String line);
  }

  /**
   * How long a command may run.
   *
   * @param expired gets the pids of the command's whole tree, which is then no longer traced. When
   *     it returns, they are all killed.
   */
  record TimeLimit(Duration duration, Consumer<List<Integer>> expired) {}

  /** Starts linking foreign calls in the background, for a caller that will soon need them. */
  static void prepare() {
    LinuxControl.prepare();
  }

  /** Costs tens of milliseconds the first time, unless {@link #prepare} has had that long. */
  static Control open() {
    return new LinuxControl();
  }

  /**
   * Starts a command as the user's shell would have, and watches it until it ends.
   *
   * @param follow whether to watch its descendants too
   * @return its status as a shell gives it: 128 + signal, 126 or 127 if it cannot be started, and
   *     124 if its time ran out
   */
  int supervise(List<String> command, boolean follow, Optional<TimeLimit> limit, Events events);

  /**
   * Pauses threads, in addition to those that are paused already.
   *
   * @param stillWanted is asked about each thread at the last moment before it is disturbed
   */
  Pause pause(List<Integer> threads, IntPredicate stillWanted, Duration deadline);

  /** Lets every paused thread go on, with any signal that came for it meanwhile. */
  void resume();

  /** Resumes, and lets go of everything. */
  @Override
  void close();
}
