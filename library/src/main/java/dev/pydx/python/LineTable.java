package dev.pydx.python;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.Cursor;
import dev.pydx.binary.FormatException;

/** The formats in which a code object maps its instructions to lines. */
enum LineTable {
  /** 2.7: pairs of unsigned steps, in bytes and in lines (Objects/lnotab_notes.txt). */
  UNSIGNED_STEPS,
  /** 3.6 to 3.9: the same, but a line may step back. */
  SIGNED_STEPS,
  /** 3.10: pairs of a range's length and its step in lines (PEP 626). */
  RANGES,
  /** From 3.11: entries of varying length, with columns (InternalDocs/code_objects.md). */
  LOCATIONS;

  /** The size of an instruction, and of each cache entry after it. */
  static final int CODE_UNIT = 2;

  private static final int RANGE_WITHOUT_LINE = -128;

  private static final int ENTRY_START = 0x80;
  private static final int FORM_ONE_LINE = 10;
  private static final int FORM_NO_COLUMNS = 13;
  private static final int FORM_LONG = 14;
  private static final int FORM_NO_LOCATION = 15;
  private static final int VARINT_BITS = 6;
  private static final int VARINT_MORE = 1 << VARINT_BITS;

  static LineTable of(PythonVersion version) {
    if (version.atLeast(3, 10)) {
      return version.atLeast(3, 11) ? LOCATIONS : RANGES;
    }
    return version.atLeast(3, 6) ? SIGNED_STEPS : UNSIGNED_STEPS;
  }

  /** The line of the instruction at a byte offset, or 0 if it has none or the table is damaged. */
  int line(Bytes table, int firstLine, long offset) {
    try {
      int line;
      if (offset < 0) {
        line = firstLine;
      } else if (this == LOCATIONS) {
        line = inLocations(table, firstLine, offset);
      } else if (this == RANGES) {
        line = inRanges(table, firstLine, offset);
      } else {
        line = inSteps(table, firstLine, offset);
      }
      return Math.max(line, 0);
    } catch (FormatException e) {
      return 0;
    }
  }

  private int inSteps(Bytes table, int firstLine, long offset) {
    int line = firstLine;
    long start = 0;
    for (int at = 0; at + 1 < table.size(); at += 2) {
      start += table.u8(at);
      if (start > offset) {
        break;
      }
      line += this == SIGNED_STEPS ? (byte) table.u8(at + 1) : table.u8(at + 1);
    }
    return line;
  }

  private static int inRanges(Bytes table, int firstLine, long offset) {
    int line = firstLine;
    long end = 0;
    for (int at = 0; at + 1 < table.size(); at += 2) {
      end += table.u8(at);
      int step = (byte) table.u8(at + 1);
      line += step == RANGE_WITHOUT_LINE ? 0 : step;
      if (offset < end) {
        return step == RANGE_WITHOUT_LINE ? 0 : line;
      }
    }
    return 0;
  }

  private static int inLocations(Bytes table, int firstLine, long offset) {
    int line = firstLine;
    long end = 0;
    Cursor cursor = new Cursor(table, 0);
    while (cursor.hasRemaining()) {
      int head = cursor.u8();
      if ((head & ENTRY_START) == 0) {
        continue;
      }
      int form = (head >> 3) & 0xf;
      end += ((head & 7) + 1L) * CODE_UNIT;
      if (form == FORM_NO_COLUMNS || form == FORM_LONG) {
        line += signedVarint(cursor);
      } else if (form >= FORM_ONE_LINE && form < FORM_NO_COLUMNS) {
        line += form - FORM_ONE_LINE;
      }
      if (offset < end) {
        return form == FORM_NO_LOCATION ? 0 : line;
      }
    }
    return 0;
  }

  private static int signedVarint(Cursor cursor) {
    int value = 0;
    int chunk = VARINT_MORE;
    for (int shift = 0; (chunk & VARINT_MORE) != 0 && shift < Integer.SIZE; shift += VARINT_BITS) {
      chunk = cursor.u8();
      value |= (chunk & (VARINT_MORE - 1)) << shift;
    }
    return (value & 1) != 0 ? -(value >>> 1) : value >>> 1;
  }
}
