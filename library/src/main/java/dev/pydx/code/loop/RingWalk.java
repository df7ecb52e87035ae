package dev.pydx.code.loop;

import dev.pydx.evidence.Ring;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Shows that a thread never leaves a list that closes on itself. Whatever differs from one lap to
 * the next, such as a count, is made unknown. If every path then still leads round to a state that
 * the one before allows, no value of the count ends the walk.
 */
final class RingWalk {
  private static final int LONGEST_RING = 1 << 21;
  private static final int NODES_SHOWN = 8;
  private static final int MOST_LAPS = 8;

  /** How many nodes it takes to see which values change from node to node. */
  private static final int SAMPLE = 16;

  private final Surroundings surroundings;
  private final Operands operands;
  private final Run run;
  private final long anchor;

  /** The walk loads each link with the instruction at {@code anchor}. */
  RingWalk(Surroundings surroundings, Operands operands, Run run, long anchor) {
    this.surroundings = surroundings;
    this.operands = operands;
    this.run = run;
    this.anchor = anchor;
  }

  /** Begins with a state that has just loaded {@code link}. */
  Optional<Lap> prove(Machine state, Link link) {
    try {
      Ring ring = ring(link);
      Machine start = new Machine(state);
      long before = run.left();
      for (int i = 0; i < SAMPLE; i++) {
        start = run.through(start, anchor);
      }
      long place = place();
      long lap = (before - run.left()) / SAMPLE * ring.length();
      boolean hurried = lap * MOST_LAPS > run.left();
      if (lap > run.left()) {
        return Optional.empty();
      } else if (hurried) {
        // This saves two laps, but forgets too much of a node that is still being looked at.
        start.joinExceptCursors(state);
      }
      return laps(start, place, ring, hurried);
    } catch (Lost e) {
      return Optional.empty();
    } finally {
      operands.trace = null;
    }
  }

  private Optional<Lap> laps(Machine start, long place, Ring ring, boolean changed) {
    Trace trace = new Trace(surroundings);
    operands.trace = trace;
    for (int laps = 0; laps < MOST_LAPS; laps++) {
      Machine end = new Machine(start);
      do {
        end = run.through(end, anchor);
      } while (place() != place);
      operands.trace = null;
      if (start.covers(end)) {
        return Optional.of(trace.lap(Optional.of(ring), laps == 0 && !changed && !operands.vague));
      }
      start.join(end);
    }
    return Optional.empty();
  }

  /** The address of the link that was just loaded. */
  private long place() {
    if (operands.link == null) {
      throw new Lost();
    }
    return operands.link.address();
  }

  /** A thread that has spun for any time is on the ring itself, and not on the way to it. */
  private Ring ring(Link link) {
    long lowest = link.value();
    int length = 1;
    for (long node = next(lowest, link); node != link.value(); node = next(node, link)) {
      lowest = Math.min(lowest, node);
      if (++length > LONGEST_RING) {
        throw new Lost();
      }
    }
    List<Long> nodes = new ArrayList<>();
    for (long node = lowest;
        nodes.size() < Math.min(length, NODES_SHOWN);
        node = next(node, link)) {
      nodes.add(node);
    }
    return new Ring(length, link.offset(), List.copyOf(nodes));
  }

  private long next(long node, Link link) {
    Word next = surroundings.word(node + link.offset());
    if (!next.isKnown()) {
      throw new Lost();
    }
    return next.bits();
  }
}
