package dev.pydx.binary.elf;

import dev.pydx.binary.Bytes;

/** A section header. */
public record Section(
    String name, int type, long flags, long address, long offset, long size, int link) {
  public static final int SYMTAB = 2;
  public static final int NOBITS = 8;
  public static final int DYNSYM = 11;

  static final int HEADER_SIZE = 64;

  private static final int MAX_NAME = 256;

  static Section read(Bytes table, long at, Bytes names) {
    long name = table.u32(at);
    return new Section(
        name < names.size()
            ? names.slice(name, Math.min(names.size() - name, MAX_NAME)).cString(0)
            : "",
        table.i32(at + 4),
        table.i64(at + 8),
        table.i64(at + 16),
        table.i64(at + 24),
        table.i64(at + 32),
        table.i32(at + 40));
  }
}
