package dev.pydx.inspect.waits;

import dev.pydx.target.SystemCall;
import java.util.List;
import java.util.Optional;

/**
 * A wait on a word of memory: see futex(2).
 *
 * @param expected what the word held when the thread went to sleep
 * @param shared whether another process may wake it
 * @param inheriting whether it is a lock with priority inheritance, which expects no value
 */
record Futex(long address, int expected, boolean timed, boolean shared, boolean inheriting) {
  private static final int WAIT = 0;
  private static final int LOCK_PI = 6;
  private static final int WAIT_BITSET = 9;
  private static final int LOCK_PI2 = 13;
  private static final int PRIVATE_FLAG = 128;
  private static final int CLOCK_REALTIME = 256;
  private static final long LOWEST_ADDRESS = 4096;

  /** The wait that a call's arguments describe, if they could be those of futex. */
  static Optional<Futex> of(SystemCall call) {
    List<Long> arguments = call.arguments();
    long address = arguments.get(0);
    int operation = arguments.get(1).intValue();
    int command = operation & ~(PRIVATE_FLAG | CLOCK_REALTIME);
    boolean inheriting = command == LOCK_PI || command == LOCK_PI2;
    if ((command != WAIT && command != WAIT_BITSET && !inheriting)
        || address < LOWEST_ADDRESS
        || address % Integer.BYTES != 0) {
      return Optional.empty();
    }
    return Optional.of(
        new Futex(
            address,
            arguments.get(2).intValue(),
            arguments.get(3) != 0,
            (operation & PRIVATE_FLAG) == 0,
            inheriting));
  }
}
