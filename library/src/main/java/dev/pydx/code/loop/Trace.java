package dev.pydx.code.loop;

import com.github.icedland.iced.x86.Mnemonic;
import dev.pydx.evidence.Loop;
import dev.pydx.evidence.Ring;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Watches one lap of a loop, for what the loop tests and what it might be waiting for. */
final class Trace {
  /** How far from the stack pointer memory counts as the thread's own frames. */
  private static final long FRAMES = 1 << 14;

  private static final int MOST_ADDRESSES = 1 << 12;
  private static final int MOST_POLLED = 8;

  /** What one instruction has done. */
  private static final class Site {
    long read;
    boolean roams;
    boolean taken;
    boolean passed;
    boolean metNull;
    boolean metOther;
    boolean matched;
  }

  private final Surroundings surroundings;
  private final Map<Long, Site> sites = new HashMap<>();
  private final NavigableSet<Long> reads = new TreeSet<>();
  private final Set<Long> writes = new HashSet<>();
  private Site site = new Site();
  private long steps;
  private long highestSp;
  private boolean pauses;
  private boolean locks;

  Trace(Surroundings surroundings) {
    this.surroundings = surroundings;
  }

  void runs(Operation op, long sp) {
    site = sites.computeIfAbsent(op.address, address -> new Site());
    steps++;
    highestSp = Math.max(highestSp, sp);
    pauses |= op.mnemonic == Mnemonic.PAUSE;
    locks |= op.instruction.getLockPrefix();
  }

  void read(Word address) {
    long word = address.bits() & -Long.BYTES;
    if (surroundings.access(word) == Surroundings.Access.PROCESS) {
      site.roams |= Link.isCursor(address) || (site.read != 0 && site.read != word);
      site.read = word;
      // The lowest are kept, which are the same wherever the lap begins.
      if (reads.add(word) && reads.size() > MOST_ADDRESSES) {
        reads.removeLast();
      }
    }
  }

  void wrote(long address) {
    if (writes.size() < MOST_ADDRESSES) {
      writes.add(address & -Long.BYTES);
    }
  }

  void branched(boolean taken) {
    site.taken |= taken;
    site.passed |= !taken;
  }

  void compared(Word left, Word right) {
    if (Link.isCursor(left) != Link.isCursor(right) && left.isKnown() && right.isKnown()) {
      boolean withNull = left.bits() == 0 || right.bits() == 0;
      site.metNull |= withNull;
      site.metOther |= !withNull;
      site.matched |= left.bits() == right.bits();
    }
  }

  Lap lap(Optional<Ring> ring, boolean repeats) {
    Set<Long> polled = ring.isPresent() ? fixedReads() : inputs();
    List<Long> named = polled.stream().limit(MOST_POLLED).toList();
    Loop loop = new Loop(sites.size(), repeats, ring, ending(ring.isPresent()), named);
    boolean local = ring.isEmpty() && !pauses && polled.stream().allMatch(this::inFrames);
    return new Lap(loop, Set.copyOf(sites.keySet()), Set.copyOf(writes), highestSp, locks, local);
  }

  private Loop.Ending ending(boolean walks) {
    boolean sentinel = false;
    boolean found = false;
    boolean condition = false;
    for (Site each : sites.values()) {
      if (walks && each.metNull && !each.metOther && !each.matched) {
        return Loop.Ending.NULL;
      }
      sentinel |= walks && each.metOther;
      found |= walks && each.matched;
      condition |= each.taken != each.passed;
    }
    if (found || !condition) {
      return Loop.Ending.NONE;
    }
    return sentinel ? Loop.Ending.NODE : Loop.Ending.CONDITION;
  }

  /** What a walk reads besides the nodes and its own variables. */
  private Set<Long> fixedReads() {
    Set<Long> fixed = new TreeSet<>();
    for (Site each : sites.values()) {
      if (each.read != 0 && !each.roams && !inFrames(each.read) && !writes.contains(each.read)) {
        fixed.add(each.read);
      }
    }
    return fixed;
  }

  /** A local variable may be a flag that was lent to another thread, if the loop only waits. */
  private Set<Long> inputs() {
    boolean waits = pauses || steps == sites.size();
    Set<Long> inputs = new TreeSet<>();
    for (long word : reads) {
      if (!inFrames(word) || pauses || (waits && !writes.contains(word))) {
        inputs.add(word);
      }
    }
    return inputs;
  }

  private boolean inFrames(long address) {
    return Math.abs(address - highestSp) < FRAMES;
  }
}
