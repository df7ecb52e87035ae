package dev.pydx.inspect.waits;

import dev.pydx.report.Wait;
import dev.pydx.target.Memory;
import java.util.Optional;

/**
 * From 3.13 a thread that waits for one of Python's own locks sleeps on a semaphore in a {@code
 * wait_entry} on its stack, which names the lock. Python/parking_lot.c keeps that struct to itself,
 * so it is in no layout.
 */
final class ParkingLot {
  private static final int ARGUMENT = 0;
  private static final int ADDRESS = 8;
  private static final int SEMAPHORE = 16;
  private static final int NODE = 48;
  private static final int NODE_PREVIOUS = 8;

  private ParkingLot() {}

  /** What the thread on a semaphore is parked for, if the entry around it is in a bucket's list. */
  static Optional<Pthreads.Lock> around(Memory memory, long semaphore) {
    long entry = semaphore - SEMAPHORE;
    long node = entry + NODE;
    long next = memory.wordOrZero(node);
    long previous = memory.wordOrZero(node + NODE_PREVIOUS);
    long address = memory.wordOrZero(entry + ADDRESS);
    if (next == 0
        || address == 0
        || memory.wordOrZero(next + NODE_PREVIOUS) != node
        || memory.wordOrZero(previous) != node) {
      return Optional.empty();
    }
    // A PyMutex passes an entry of its own on the same stack (Python/lock.c); a PyEvent, none.
    long argument = memory.wordOrZero(entry + ARGUMENT);
    boolean mutex = argument > entry && argument - entry < Memory.PAGE_SIZE;
    return Optional.of(new Pthreads.Lock(mutex ? Wait.Kind.PY_MUTEX : Wait.Kind.EVENT, address, 0));
  }
}
