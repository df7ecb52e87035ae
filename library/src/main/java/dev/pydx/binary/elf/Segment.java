package dev.pydx.binary.elf;

import dev.pydx.binary.Bytes;

/** A program header. */
public record Segment(
    int type, int flags, long offset, long address, long fileSize, long memorySize, long align) {
  public static final int LOAD = 1;
  public static final int DYNAMIC = 2;
  public static final int INTERP = 3;
  public static final int NOTE = 4;
  public static final int TLS = 7;
  public static final int GNU_EH_FRAME = 0x6474e550;
  public static final int GNU_RELRO = 0x6474e552;

  static final int HEADER_SIZE = 56;

  private static final int PF_X = 1;
  private static final int PF_W = 2;
  private static final int PF_R = 4;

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

  /** The flags of a readable segment. */
  public static int flags(boolean writable, boolean executable) {
    return PF_R | (writable ? PF_W : 0) | (executable ? PF_X : 0);
  }

  public boolean executable() {
    return (flags & PF_X) != 0;
  }

  public boolean writable() {
    return (flags & PF_W) != 0;
  }

  public boolean readable() {
    return (flags & PF_R) != 0;
  }
}
