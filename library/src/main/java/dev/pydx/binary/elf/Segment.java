package dev.pydx.binary.elf;

import dev.pydx.binary.Bytes;

/** A program header. */
public record Segment(
    int type, int flags, long offset, long address, long fileSize, long memorySize, long align) {
  public static final int LOAD = 1;
  public static final int DYNAMIC = 2;
  public static final int NOTE = 4;
  public static final int TLS = 7;
  public static final int GNU_EH_FRAME = 0x6474e550;

  static final int HEADER_SIZE = 56;

  static Segment read(Bytes table, long at) {
    return new Segment(
        table.i32(at),
        table.i32(at + 4),
        table.i64(at + 8),
        table.i64(at + 16),
        table.i64(at + 32),
        table.i64(at + 40),
        table.i64(at + 48));
  }

  public boolean executable() {
    return (flags & 1) != 0;
  }

  public boolean writable() {
    return (flags & 2) != 0;
  }

  public boolean readable() {
    return (flags & 4) != 0;
  }
}
