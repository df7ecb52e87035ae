package dev.pydx.binary.dwarf;

import dev.pydx.binary.Cursor;
import dev.pydx.binary.FormatException;

/** The DW_EH_PE encodings of pointers in unwind tables (LSB Core, "DWARF Extensions"). */
final class PointerEncoding {
  static final int ABSOLUTE = 0x00;

  /** Four signed bytes, relative to the table: what linkers write in {@code .eh_frame_hdr}. */
  static final int TABLE_RELATIVE_INT = 0x3b;

  private static final int FORMAT_MASK = 0x0f;
  private static final int ULEB128 = 0x01;
  private static final int UDATA2 = 0x02;
  private static final int UDATA4 = 0x03;
  private static final int UDATA8 = 0x04;
  private static final int SLEB128 = 0x09;
  private static final int SDATA2 = 0x0a;
  private static final int SDATA4 = 0x0b;
  private static final int SDATA8 = 0x0c;
  private static final int PC_RELATIVE = 0x10;

  private PointerEncoding() {}

  /** Reads a pointer from bytes whose offset 0 is loaded at {@code base}. */
  static long pointer(Cursor cursor, int encoding, long base) {
    long here = base + cursor.position();
    return switch (encoding & ~FORMAT_MASK) {
      case ABSOLUTE -> number(cursor, encoding);
      case PC_RELATIVE -> here + number(cursor, encoding);
      default -> throw new FormatException("unsupported pointer encoding " + encoding);
    };
  }

  /** Reads a value in the encoding's format, relative to nothing. */
  static long number(Cursor cursor, int encoding) {
    return switch (encoding & FORMAT_MASK) {
      case ABSOLUTE, UDATA8, SDATA8 -> cursor.i64();
      case ULEB128 -> cursor.uleb();
      case UDATA2 -> cursor.u16();
      case UDATA4 -> cursor.u32();
      case SLEB128 -> cursor.sleb();
      case SDATA2 -> (short) cursor.u16();
      case SDATA4 -> cursor.i32();
      default -> throw new FormatException("unknown pointer format " + encoding);
    };
  }
}
