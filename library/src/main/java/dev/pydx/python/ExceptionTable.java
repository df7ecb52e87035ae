package dev.pydx.python;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.Cursor;
import dev.pydx.binary.FormatException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A code object's handlers, from 3.11 (InternalDocs/exception_handling.md). */
final class ExceptionTable {
  /**
   * A range of instructions and its handler, as byte offsets.
   *
   * @param depth how much of the value stack the handler keeps, all of which is live in the range
   * @param keepsOffset whether the handler is told which instruction raised
   */
  record Entry(int start, int end, int target, int depth, boolean keepsOffset) {}

  private static final int VARINT_BITS = 6;
  private static final int VARINT_MORE = 1 << VARINT_BITS;

  private final List<Entry> entries = new ArrayList<>();

  ExceptionTable(Bytes table) {
    Cursor cursor = new Cursor(table, 0);
    try {
      while (cursor.hasRemaining()) {
        int start = varint(cursor) * LineTable.CODE_UNIT;
        int end = start + varint(cursor) * LineTable.CODE_UNIT;
        int target = varint(cursor) * LineTable.CODE_UNIT;
        int depth = varint(cursor);
        entries.add(new Entry(start, end, target, depth >>> 1, (depth & 1) != 0));
      }
    } catch (FormatException e) {
      // The entries before the damage stand.
    }
  }

  @Nullable Entry covering(long offset) {
    for (Entry entry : entries) {
      if (offset >= entry.start && offset < entry.end) {
        return entry;
      }
    }
    return null;
  }

  /** The first offset that has the same handler: inner blocks split a range. */
  int startOf(Entry entry) {
    for (Entry other : entries) {
      if (other.target == entry.target) {
        return other.start;
      }
    }
    return entry.start;
  }

  private static int varint(Cursor cursor) {
    int value = 0;
    int chunk = VARINT_MORE;
    while ((chunk & VARINT_MORE) != 0) {
      chunk = cursor.u8();
      value = value << VARINT_BITS | (chunk & (VARINT_MORE - 1));
    }
    return value;
  }
}
