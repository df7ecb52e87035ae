package dev.pydx.code.loop;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Simulates a thread within a budget of instructions. */
final class Run {
  private static final int MOST_FORKS = 64;

  private final Simulator simulator;
  private final Operands operands;
  private final Deque<Machine> forks = new ArrayDeque<>();
  private long left;

  Run(Simulator simulator, Operands operands, long budget) {
    this.simulator = simulator;
    this.operands = operands;
    this.left = budget;
  }

  long left() {
    return left;
  }

  /** Runs one instruction, which must have one outcome. */
  void step(Machine machine) {
    if (stepOrFork(machine) != null) {
      throw new Lost();
    }
  }

  /** Follows every path until it has run the instruction at {@code anchor}, and joins them. */
  Machine through(Machine start, long anchor) {
    forks.clear();
    Machine joined = follow(start, anchor);
    for (int paths = 1; !forks.isEmpty(); paths++) {
      if (paths > MOST_FORKS) {
        throw new Lost();
      }
      joined.join(follow(forks.pop(), anchor));
    }
    return joined;
  }

  private Machine follow(Machine machine, long anchor) {
    long at;
    do {
      at = machine.pc;
      Machine other = stepOrFork(machine);
      if (other != null) {
        forks.push(other);
        // Copying and joining cost about as much for each word as an instruction does.
        left -= MOST_FORKS + other.writtenWords();
        operands.vague = true;
      }
    } while (at != anchor && forks.size() <= MOST_FORKS);
    if (at != anchor) {
      throw new Lost();
    }
    return machine;
  }

  private @Nullable Machine stepOrFork(Machine machine) {
    if (--left < 0) {
      throw new Lost();
    }
    return simulator.step(machine);
  }
}
