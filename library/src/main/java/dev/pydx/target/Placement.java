package dev.pydx.target;

import dev.pydx.binary.elf.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Where the segments of a binary lie in a target. It tells a loaded binary from a file that is
 * merely mapped.
 *
 * @param loads never empty
 */
record Placement(long start, long bias, List<Segment> loads) {
  /** A program that is mapped below this is taken to be linked for a fixed address. */
  private static final long FIXED_ADDRESS_LIMIT = 1L << 32;

  private static final int MAX_MAPPINGS = 64;

  /**
   * The placement of these segments at {@code first}, if the mappings are as a loader makes them.
   */
  static Optional<Placement> of(List<Segment> segments, Mapping first, AddressSpace space) {
    List<Segment> loads = new ArrayList<>();
    for (Segment segment : segments) {
      if (segment.type() == Segment.LOAD) {
        loads.add(segment);
      }
    }
    if (loads.isEmpty()) {
      return Optional.empty();
    }
    long bias = first.start() - (loads.getFirst().address() & -Memory.PAGE_SIZE);
    Placement placement = new Placement(first.start(), bias, loads);
    return placement.end() > first.start() && placement.fits(first, space)
        ? Optional.of(placement)
        : Optional.empty();
  }

  /**
   * Infers the placement of a binary whose headers cannot be read, from the run of mappings of one
   * file that starts at {@code index}. Unlike a data file, a binary has both code and data there.
   */
  static Optional<Placement> infer(List<Mapping> mappings, int index) {
    Mapping first = mappings.get(index);
    long bias = first.start() < FIXED_ADDRESS_LIMIT ? 0 : first.start();
    List<Segment> loads = new ArrayList<>();
    boolean code = false;
    boolean data = false;
    for (int i = index; i < Math.min(mappings.size(), index + MAX_MAPPINGS); i++) {
      Mapping mapping = mappings.get(i);
      if (i > index && !continues(mappings.get(i - 1), mapping)) {
        break;
      }
      code |= mapping.executable();
      data |= i > index && mapping.writable();
      if (mapping.readable()) {
        long size = mapping.end() - mapping.start();
        int flags = Segment.flags(mapping.writable(), mapping.executable());
        long address = mapping.start() - bias;
        loads.add(new Segment(Segment.LOAD, flags, address, address, size, size, Memory.PAGE_SIZE));
      }
    }
    return code && data ? Optional.of(new Placement(first.start(), bias, loads)) : Optional.empty();
  }

  /**
   * A file's first page starts another copy, unless the binary is so small that it holds code too.
   */
  private static boolean continues(Mapping before, Mapping mapping) {
    boolean small = before.offset() == 0 && before.end() - before.start() == Memory.PAGE_SIZE;
    return mapping.path().equals(before.path())
        && (mapping.offset() > 0 || (small && (mapping.executable() || mapping.writable())));
  }

  /** The end of the last segment, zero-filled data included. */
  long end() {
    return bias + loads.getLast().address() + loads.getLast().memorySize();
  }

  private boolean fits(Mapping first, AddressSpace space) {
    boolean loaded = false;
    for (Segment load : loads) {
      long address = bias + load.address();
      Mapping mapping = space.mappingAt(address).orElse(null);
      // Programs move their code to huge pages, which have no file.
      if (load.fileSize() == 0 || mapping == null || !mapping.path().equals(first.path())) {
        continue;
      }
      boolean inFirst = first.contains(address);
      if (mapping.offset() + (address - mapping.start()) != load.offset()
          || (inFirst && load.executable() && !first.executable())
          || (inFirst && load.writable() && !loads.getFirst().writable())) {
        return false;
      }
      loaded |= !inFirst || first.executable();
    }
    return loaded;
  }
}
