package dev.pydx.target.control;

/** Linux's signal numbers, and sets of them as the kernel keeps them: bit n - 1 for signal n. */
final class Signals {
  static final int HUP = 1;
  static final int INT = 2;
  static final int QUIT = 3;
  static final int ILL = 4;
  static final int TRAP = 5;
  static final int ABRT = 6;
  static final int BUS = 7;
  static final int FPE = 8;
  static final int KILL = 9;
  static final int USR1 = 10;
  static final int SEGV = 11;
  static final int USR2 = 12;
  static final int ALRM = 14;
  static final int TERM = 15;
  static final int CHLD = 17;
  static final int CONT = 18;
  static final int STOP = 19;
  static final int TSTP = 20;
  static final int TTIN = 21;
  static final int TTOU = 22;
  static final int URG = 23;
  static final int VTALRM = 26;
  static final int PROF = 27;
  static final int WINCH = 28;
  static final int IO = 29;
  static final int PWR = 30;
  static final int SYS = 31;
  static final int LAST = 64;

  /** The real-time signals, but for the two that libc keeps and the one that the JDK uses. */
  static final long REAL_TIME = (-1L << 31) & ~setOf(32, 33, LAST - 2);

  static final long CRASHES = setOf(ILL, TRAP, ABRT, BUS, FPE, SEGV, SYS);
  static final long STOPS = setOf(STOP, TSTP, TTIN, TTOU);

  /** The {@code si_code} of a signal from kill(2). */
  static final int SI_USER = 0;

  /** The {@code si_code} of a signal from the kernel that has no more specific one. */
  static final int SI_KERNEL = 0x80;

  static final int SIG_DFL = 0;
  static final int SIG_IGN = 1;
  static final int SIG_BLOCK = 0;
  static final int SIG_UNBLOCK = 1;
  static final int SIG_SETMASK = 2;
  static final int SET_SIZE = Long.BYTES;

  /** The size of the kernel's {@code struct sigaction}: handler, flags, restorer and mask. */
  static final int ACTION_SIZE = 4 * Long.BYTES;

  private Signals() {}

  static long setOf(int... signals) {
    long set = 0;
    for (int signal : signals) {
      set |= 1L << (signal - 1);
    }
    return set;
  }

  static boolean has(long set, int signal) {
    return signal > 0 && signal <= LAST && (set >>> (signal - 1) & 1) != 0;
  }

  /** The address of a {@code struct sigaction} for {@link #SIG_DFL} or {@link #SIG_IGN}. */
  static long action(Kernel kernel, int disposition) {
    return kernel.words(disposition, 0, 0, 0);
  }
}
