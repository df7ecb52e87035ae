package dev.pydx.target.proc;

/**
 * What /proc/PID/stat has and "status" lacks.
 *
 * @param terminal the device number of the controlling terminal, or 0
 * @param flags the PF_ flags of the kernel's include/linux/sched.h
 * @param cpuNanos user and system time, in steps of 10 ms
 */
public record Stat(int group, int session, int terminal, long flags, long cpuNanos) {
  /** USER_HZ is 100 on every architecture that Linux still supports but Alpha. */
  private static final long TICK_NANOS = 10_000_000;

  public static final long PF_FORKNOEXEC = 0x40;
  private static final long PF_DUMPCORE = 0x200;
  private static final long PF_SIGNALED = 0x400;
  private static final long PF_KTHREAD = 0x200000;

  static Stat parse(String text) {
    // The name is in parentheses, and may hold anything.
    String[] fields = text.substring(text.lastIndexOf(')') + 2).split(" ");
    return new Stat(
        Integer.parseInt(fields[2]),
        Integer.parseInt(fields[3]),
        Integer.parseInt(fields[4]),
        Long.parseLong(fields[6]),
        (Long.parseLong(fields[11]) + Long.parseLong(fields[12])) * TICK_NANOS);
  }

  /** Whether a process with these flags has run no program since it was forked. */
  public static boolean forked(long flags) {
    return (flags & PF_FORKNOEXEC) != 0;
  }

  public boolean kernelThread() {
    return (flags & PF_KTHREAD) != 0;
  }

  public boolean killedBySignal() {
    return (flags & PF_SIGNALED) != 0;
  }

  /** Whether this is the thread that took a fatal signal, even if no core was written. */
  public boolean dumpedCore() {
    return (flags & PF_DUMPCORE) != 0;
  }
}
