package dev.pydx.target.live;

import dev.pydx.target.SystemCall;
import dev.pydx.target.proc.Sleep;
import java.util.Optional;
import java.util.Set;

/** What a pause does to a thread, by the x86-64 system call that it is in: see signal(7). */
final class Interruption {
  /**
   * The kernel makes these again, with what is left of their timeout: poll, select, pause,
   * nanosleep, wait4, flock, rt_sigsuspend, futex, restart_syscall, clock_nanosleep, waitid,
   * pselect6 and ppoll.
   */
  private static final Set<Integer> RESTARTED =
      Set.of(7, 23, 34, 35, 61, 73, 130, 202, 219, 230, 247, 270, 271);

  /** read and readv, which are made again on a pipe or a terminal, but not on every socket. */
  private static final Set<Integer> READS = Set.of(0, 19);

  /**
   * These return early if they have moved some of their bytes: write, writev, sendfile, sendto,
   * sendmsg, splice, vmsplice and sendmmsg.
   */
  private static final Set<Integer> WRITES = Set.of(1, 20, 40, 44, 46, 275, 278, 307);

  private Interruption() {}

  /** Whether a thread that is off the CPU can be paused without the program being able to tell. */
  static boolean goesUnnoticed(Sighting thread) {
    if (thread.status().stopped()) {
      return true;
    }
    Optional<SystemCall> call = thread.sleep().flatMap(Sleep::call);
    if (call.isEmpty() || !thread.status().interruptible()) {
      return false;
    }
    int number = (int) call.get().number();
    if (READS.contains(number)) {
      String file = thread.task().link("fd/" + call.get().arguments().getFirst()).orElse("");
      return file.startsWith("pipe:")
          || file.startsWith("/dev/pts/")
          || file.startsWith("/dev/tty");
    }
    return RESTARTED.contains(number);
  }

  /** Whether a pause would cut a write short. Such a thread also runs in the middle of its call. */
  static boolean cutsWriteShort(Sighting thread) {
    Optional<SystemCall> call = thread.sleep().flatMap(Sleep::call);
    return call.isPresent() && WRITES.contains((int) call.get().number());
  }
}
