package dev.pydx.inspect.fault;

import dev.pydx.binary.Bytes;
import dev.pydx.evidence.Fault.Truncation;
import dev.pydx.evidence.Fault.Witness;
import dev.pydx.python.PythonRuntime;
import dev.pydx.target.Mapping;
import dev.pydx.target.Memory;
import dev.pydx.target.Registers;
import dev.pydx.target.Target;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Looks for the pointer whose low half a bad address is. In a large process some mapping matches
 * any 32 bits by chance, so it also looks for a sign that the program really had that pointer.
 */
final class TruncationCollector {
  private static final long HALF = 1L << Integer.SIZE;

  /** How far from a pointer the access through it may be. */
  private static final long REACH = 1 << 16;

  private static final int MOST_MATCHES = 256;
  private static final int LONGEST_TEXT = 64;
  private static final long MOST_SCANNED = 256 << 20;
  private static final int BLOCK = 1 << 20;

  // glibc's malloc.c: the word before a block has its size, and flags in the low bits.
  private static final int CHUNK_ALIGNMENT = 16;
  private static final int SMALLEST_CHUNK = 32;
  private static final long CHUNK_FLAGS = 7;
  private static final long PREV_INUSE = 1;
  private static final long IS_MMAPPED = 2;

  private record Match(long value, long whole, Mapping mapping) {}

  private final Target target;
  private final Optional<PythonRuntime> runtime;
  private final List<Mapping> readable;

  TruncationCollector(Target target, Optional<PythonRuntime> runtime) {
    this.target = target;
    this.runtime = runtime;
    this.readable = target.addressSpace().mappings().stream().filter(Mapping::readable).toList();
  }

  Optional<Truncation> collect(long address, Registers registers) {
    List<Match> matches = matches(suspects(address, registers));
    if (matches.isEmpty()) {
      return Optional.empty();
    }
    long chance = readable.stream().mapToLong(it -> it.end() - it.start()).sum() * 1000 / HALF;
    Set<Long> stored = matches.stream().anyMatch(this::allocated) ? Set.of() : stored(matches);
    return matches.stream()
        .map(it -> new Truncation(it.value(), it.whole(), witness(it, stored), chance))
        .min(Comparator.comparing(Truncation::witness));
  }

  /** The values near the address that fit in an int or an unsigned int. */
  private static Set<Long> suspects(long address, Registers registers) {
    Set<Long> values = new LinkedHashSet<>();
    for (int number = 0; number < registers.architecture().registerCount(); number++) {
      registers.get(number).ifPresent(values::add);
    }
    values.add(address);
    values.removeIf(value ->
        Long.compareUnsigned(value - address + REACH, 2 * REACH) >= 0
            || value < Integer.MIN_VALUE
            || value >= HALF
            || (value > -REACH && value < REACH));
    return values;
  }

  private List<Match> matches(Set<Long> values) {
    List<Match> matches = new ArrayList<>();
    for (long value : values) {
      for (Mapping mapping : readable) {
        long first = mapping.start() + Integer.toUnsignedLong((int) (value - mapping.start()));
        for (long whole = first;
            whole >= HALF && mapping.contains(whole) && matches.size() < MOST_MATCHES;
            whole += HALF) {
          matches.add(new Match(value, whole, mapping));
        }
      }
    }
    return matches;
  }

  private Witness witness(Match match, Set<Long> stored) {
    if (allocated(match)) {
      return Witness.ALLOCATION;
    } else if (stored.contains(match.whole())) {
      return Witness.STORED;
    } else if (runtime.flatMap(it -> it.objectAt(match.whole())).isPresent()) {
      return Witness.OBJECT;
    } else if (startsText(match.whole())) {
      return Witness.TEXT;
    }
    return target.addressSpace().moduleAt(match.whole()).isPresent()
        ? Witness.BINARY
        : Witness.NONE;
  }

  /** It may be the value in a NAME=value of the environment. */
  private boolean startsText(long address) {
    Bytes bytes = target.memory().readUpTo(address - 1, LONGEST_TEXT);
    return bytes.size() > 1
        && (bytes.u8(0) == 0 || bytes.u8(0) == '=')
        && bytes.cString(1).matches(bytes.u8(0) == '=' ? "[ -~]+" : "[ -~]{4,}");
  }

  private boolean allocated(Match match) {
    if (match.whole() % CHUNK_ALIGNMENT != 0 || match.mapping().isFile()) {
      return false;
    }
    long header = target.memory().wordOrZero(match.whole() - Long.BYTES);
    long size = header & ~CHUNK_FLAGS;
    long end = match.whole() - CHUNK_ALIGNMENT + size;
    if (size < SMALLEST_CHUNK
        || size % CHUNK_ALIGNMENT != 0
        || end > match.mapping().end()
        || end < 0) {
      return false;
    }
    if ((header & IS_MMAPPED) != 0) {
      return end % Memory.PAGE_SIZE == 0 && size % Memory.PAGE_SIZE == 0;
    }
    long next = target.memory().wordOrZero(end + Long.BYTES);
    long nextSize = next & ~CHUNK_FLAGS;
    return (next & PREV_INUSE) != 0
        && nextSize >= SMALLEST_CHUNK
        && nextSize % CHUNK_ALIGNMENT == 0
        && nextSize <= match.mapping().end() - end + CHUNK_ALIGNMENT;
  }

  /** Which of the whole pointers are in writable memory. Small mappings are searched first. */
  private Set<Long> stored(List<Match> matches) {
    long[] wanted = matches.stream().mapToLong(Match::whole).sorted().toArray();
    List<Mapping> writable = new ArrayList<>(readable);
    writable.removeIf(mapping -> !mapping.writable());
    writable.sort(Comparator.comparingLong(mapping -> mapping.end() - mapping.start()));
    long scanned = 0;
    for (Mapping mapping : writable) {
      for (long at = mapping.start(); at < mapping.end() && scanned < MOST_SCANNED; at += BLOCK) {
        Bytes block = target.memory().readUpTo(at, (int) Math.min(BLOCK, mapping.end() - at));
        scanned += Math.max(block.size(), Memory.PAGE_SIZE);
        for (int i = 0; i + Long.BYTES <= block.size(); i += Long.BYTES) {
          long word = block.i64(i);
          if (word >= HALF && Arrays.binarySearch(wanted, word) >= 0) {
            return Set.of(word);
          }
        }
      }
    }
    return Set.of();
  }
}
