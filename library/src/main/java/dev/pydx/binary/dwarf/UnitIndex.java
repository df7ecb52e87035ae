package dev.pydx.binary.dwarf;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.Cursor;
import dev.pydx.binary.FormatException;
import java.util.HashSet;
import java.util.Set;

/**
 * Which unit describes an address. It asks {@code .debug_aranges} first, and only on a miss opens
 * the units that are not listed there, as clang's are not.
 */
final class UnitIndex {
  private static final int TUPLE_SIZE = 2 * Long.BYTES;

  private final Units units;
  private final RangeIndex index = new RangeIndex();
  private final Set<Long> listed = new HashSet<>();
  private boolean complete;
  private boolean damaged;

  UnitIndex(Units units) {
    this.units = units;
    Bytes section = units.sections().get("aranges");
    try {
      for (Cursor in = new Cursor(section, 0); in.hasRemaining(); ) {
        readSet(in, section);
      }
    } catch (FormatException e) {
      // The units themselves say the same.
    }
  }

  /** The offset of the unit, or {@link RangeIndex#NONE}. */
  long find(long address) {
    long offset = index.find(address);
    if (offset != RangeIndex.NONE || complete) {
      return offset;
    }
    complete = true;
    CodeRanges ranges = new CodeRanges(index);
    for (long unit : units.offsets()) {
      try {
        if (!listed.contains(unit)) {
          ranges.add(units.at(unit).root(), unit);
        }
      } catch (FormatException e) {
        damaged = true;
      }
    }
    return index.find(address);
  }

  boolean damaged() {
    return damaged;
  }

  /** DWARF 5, section 6.1.2. */
  private void readSet(Cursor in, Bytes section) {
    long setStart = in.position();
    InitialLength length = InitialLength.read(in, section);
    int version = in.u16();
    long unit = length.readOffset(in);
    if (version != 2 || in.u8() != Long.BYTES || in.u8() != 0) {
      throw new FormatException("unknown kind of address table");
    }
    in.skip((setStart - in.position()) & (TUPLE_SIZE - 1));
    while (in.position() + TUPLE_SIZE <= length.end()) {
      long start = in.i64();
      long size = in.i64();
      if (start != 0) {
        index.add(start, start + size, unit);
      }
    }
    listed.add(unit);
    in.seek(length.end());
  }
}
