package dev.pydx.binary.dwarf;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.Cursor;
import dev.pydx.binary.FormatException;

/**
 * The length that starts every unit and table (DWARF 5, section 7.4).
 *
 * @param end the offset just past the unit, which lies within its section
 * @param offsetSize 4, or 8 in the 64-bit format
 */
record InitialLength(long end, int offsetSize) {
  private static final long ESCAPE_TO_64_BITS = 0xffffffffL;

  static InitialLength read(Cursor cursor, Bytes section) {
    long length = cursor.u32();
    int offsetSize = Integer.BYTES;
    if (length == ESCAPE_TO_64_BITS) {
      length = cursor.i64();
      offsetSize = Long.BYTES;
    }
    if (length < 0 || length > section.size() - cursor.position()) {
      throw new FormatException("a unit runs past the end of its section");
    }
    return new InitialLength(cursor.position() + length, offsetSize);
  }

  long readOffset(Cursor cursor) {
    return offsetSize == Long.BYTES ? cursor.i64() : cursor.u32();
  }
}
