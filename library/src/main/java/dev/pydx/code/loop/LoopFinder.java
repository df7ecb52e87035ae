package dev.pydx.code.loop;

import dev.pydx.target.Registers;
import dev.pydx.target.Target;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongPredicate;

/**
 * Finds the loop that a thread stays in for as long as nothing else writes to its memory: one that
 * comes back to the very same state, or that walks a list which closes on itself.
 */
public final class LoopFinder {
  /** So many loads in a row, each through what the last gave, are a walk along a list. */
  private static final int HOPS = 16;

  /** The state to come back to is taken this late, so that a list is recognised first. */
  private static final int MARK = 1 << 13;

  private static final int LONGEST_LAP = 600_000;
  private static final int MOST_WRITTEN = 1 << 12;

  private final Surroundings surroundings;
  private final Operands operands;
  private final Run run;

  /**
   * Prepares to simulate one thread.
   *
   * @param outside the addresses of code that is no part of any loop that is wanted
   * @param budget how many instructions it may simulate
   */
  public LoopFinder(Target target, OptionalLong threadPointer, LongPredicate outside, long budget) {
    this.surroundings = new Surroundings(target.memory(), target.addressSpace());
    this.operands =
        new Operands(threadPointer.isPresent() ? Word.of(threadPointer.getAsLong()) : Word.UNKNOWN);
    this.run = new Run(new Simulator(target.memory(), outside, operands), operands, budget);
  }

  /** Empty if the thread makes progress, or if that cannot be ruled out. */
  public Optional<Lap> find(Registers registers) {
    try {
      return search(new Machine(surroundings, registers));
    } catch (Lost e) {
      return Optional.empty();
    }
  }

  /** What is left of the budget. */
  public long unspent() {
    return Math.max(0, run.left());
  }

  private Optional<Lap> search(Machine machine) {
    Machine mark = machine;
    boolean walked = false;
    for (int step = 1; step <= LONGEST_LAP && machine.writtenWords() < MOST_WRITTEN; step++) {
      long at = machine.pc;
      run.step(machine);
      Link link = operands.link;
      if (!walked && link != null && link.hops() >= HOPS) {
        walked = true;
        boolean vague = operands.vague;
        Optional<Lap> lap = new RingWalk(surroundings, operands, run, at).prove(machine, link);
        if (lap.isPresent()) {
          return lap;
        }
        operands.vague = vague;
      }
      if (step == MARK) {
        mark = new Machine(machine);
      } else if (step > MARK && operands.vague) {
        break;
      } else if (step > MARK && mark.covers(machine)) {
        return Optional.of(trace(machine, step - MARK));
      }
    }
    return Optional.empty();
  }

  private Lap trace(Machine machine, int steps) {
    Trace trace = new Trace(surroundings);
    operands.trace = trace;
    for (int i = 0; i < steps; i++) {
      run.step(machine);
    }
    return trace.lap(Optional.empty(), true);
  }
}
