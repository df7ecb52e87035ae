package dev.pydx.inspect.waits;

import dev.pydx.target.SystemCall;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The system calls that block, numbered as in arch/x86/entry/syscalls/syscall_64.tbl. */
enum Blocking {
  READ(0, Shape.DESCRIPTOR),
  WRITE(1, Shape.DESCRIPTOR),
  OPEN(2, Shape.PATH, 0),
  CLOSE(3, Shape.DESCRIPTOR),
  STAT(4, Shape.PATH, 0),
  POLL(7, Shape.MILLISECONDS, 2),
  IOCTL(16, Shape.DESCRIPTOR),
  PREAD64(17, Shape.DESCRIPTOR),
  PWRITE64(18, Shape.DESCRIPTOR),
  READV(19, Shape.DESCRIPTOR),
  WRITEV(20, Shape.DESCRIPTOR),
  SELECT(23, Shape.TIMEOUT, 4),
  MSYNC(26, Shape.PLAIN),
  PAUSE(34, Shape.PLAIN),
  NANOSLEEP(35, Shape.SLEEP),
  SENDFILE(40, Shape.DESCRIPTOR),
  CONNECT(42, Shape.DESCRIPTOR),
  ACCEPT(43, Shape.DESCRIPTOR),
  SENDTO(44, Shape.DESCRIPTOR),
  RECVFROM(45, Shape.DESCRIPTOR),
  SENDMSG(46, Shape.DESCRIPTOR),
  RECVMSG(47, Shape.DESCRIPTOR),
  CLONE(56, Shape.PLAIN),
  VFORK(58, Shape.PLAIN),
  WAIT4(61, Shape.PLAIN),
  SEMOP(65, Shape.PLAIN),
  MSGSND(69, Shape.PLAIN),
  MSGRCV(70, Shape.PLAIN),
  FCNTL(72, Shape.DESCRIPTOR),
  FLOCK(73, Shape.DESCRIPTOR),
  FSYNC(74, Shape.DESCRIPTOR),
  FDATASYNC(75, Shape.DESCRIPTOR),
  RT_SIGTIMEDWAIT(128, Shape.TIMEOUT, 2),
  RT_SIGSUSPEND(130, Shape.PLAIN),
  FUTEX(202, Shape.TIMEOUT, 3),
  IO_GETEVENTS(208, Shape.TIMEOUT, 4),
  GETDENTS64(217, Shape.DESCRIPTOR),
  /** A timed call that was interrupted goes on under this number, with the same arguments. */
  RESTART_SYSCALL(219, Shape.SLEEP),
  SEMTIMEDOP(220, Shape.TIMEOUT, 3),
  CLOCK_NANOSLEEP(230, Shape.SLEEP),
  EPOLL_WAIT(232, Shape.MILLISECONDS, 3),
  MQ_TIMEDSEND(242, Shape.TIMEOUT, 4),
  MQ_TIMEDRECEIVE(243, Shape.TIMEOUT, 4),
  WAITID(247, Shape.PLAIN),
  OPENAT(257, Shape.PATH, 1),
  NEWFSTATAT(262, Shape.PATH, 1),
  PSELECT6(270, Shape.TIMEOUT, 4),
  PPOLL(271, Shape.TIMEOUT, 2),
  SPLICE(275, Shape.DESCRIPTOR),
  EPOLL_PWAIT(281, Shape.MILLISECONDS, 3),
  ACCEPT4(288, Shape.DESCRIPTOR),
  RECVMMSG(299, Shape.DESCRIPTOR),
  SENDMMSG(307, Shape.DESCRIPTOR),
  GETRANDOM(318, Shape.PLAIN),
  STATX(332, Shape.PATH, 1),
  IO_URING_ENTER(426, Shape.DESCRIPTOR),
  CLONE3(435, Shape.PLAIN),
  EPOLL_PWAIT2(441, Shape.TIMEOUT, 3);

  /** What one of its arguments says about the wait. */
  enum Shape {
    PLAIN,
    DESCRIPTOR,
    PATH,
    /** It always ends by itself. */
    SLEEP,
    /** A pointer to a time, or null for ever. */
    TIMEOUT,
    /** A time, or a negative number for ever. */
    MILLISECONDS
  }

  private static final List<Blocking> ALL = List.of(values());

  private final int number;
  private final Shape shape;
  private final int argument;

  Blocking(int number, Shape shape) {
    this(number, shape, 0);
  }

  Blocking(int number, Shape shape, int argument) {
    this.number = number;
    this.shape = shape;
    this.argument = argument;
  }

  static @Nullable Blocking of(SystemCall call) {
    for (Blocking known : ALL) {
      if (known.number == call.number()) {
        return known;
      }
    }
    return null;
  }

  int number() {
    return number;
  }

  String title() {
    return name().toLowerCase(Locale.ROOT);
  }

  Shape shape() {
    return shape;
  }

  /** The argument that its shape is about. */
  long argument(SystemCall call) {
    return call.arguments().get(argument);
  }

  boolean isTimed(SystemCall call) {
    return shape == Shape.SLEEP
        || (shape == Shape.TIMEOUT && argument(call) != 0)
        || (shape == Shape.MILLISECONDS && (int) argument(call) >= 0);
  }
}
