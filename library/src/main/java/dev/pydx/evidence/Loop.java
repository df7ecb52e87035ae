package dev.pydx.evidence;

import java.util.List;
import java.util.Optional;

/**
 * Machine code that a thread cannot leave unless something else writes to its memory.
 *
 * @param instructions how many different ones it runs
 * @param repeats whether every register and all that it writes come back to the same values.
 *     Otherwise it walks a ring, and what changes has no say in when it ends.
 * @param polled some of the words that it reads, through which something else could end it. A
 *     ring's nodes are not among them.
 */
public record Loop(
    int instructions, boolean repeats, Optional<Ring> ring, Ending ending, List<Long> polled) {

  /** What the code expects to end it. */
  public enum Ending {
    /** A null link. */
    NULL,
    /** A node that is not in the ring. */
    NODE,
    /** Some other test, which always comes out alike. */
    CONDITION,
    /** Nothing that can be seen. */
    NONE
  }
}
