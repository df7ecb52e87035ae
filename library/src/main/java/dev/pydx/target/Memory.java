package dev.pydx.target;

import dev.pydx.binary.Bytes;

/**
 * The address space of a target. Its contents are untrusted. Every method but {@link #readSome}
 * throws {@link MemoryFault} unless it can read all that it was asked for.
 */
public interface Memory {
  int PAGE_SIZE = 4096;

  /** Copies bytes up to the first one that cannot be read, and returns how many it copied. */
  int readSome(long address, byte[] into, int offset, int length);

  default Bytes read(long address, int length) {
    byte[] bytes = new byte[length];
    int count = readSome(address, bytes, 0, length);
    if (count < length) {
      throw new MemoryFault(address + count);
    }
    return Bytes.of(bytes);
  }

  /** As many of {@code length} bytes as can be read, which may be none. */
  default Bytes readUpTo(long address, int length) {
    byte[] bytes = new byte[length];
    return Bytes.of(bytes).slice(0, readSome(address, bytes, 0, length));
  }

  default long i64(long address) {
    return read(address, Long.BYTES).i64(0);
  }

  /** The word at an address that may be anything, or 0 if it cannot be read. */
  default long wordOrZero(long address) {
    Bytes word = readUpTo(address, Long.BYTES);
    return word.size() == Long.BYTES ? word.i64(0) : 0;
  }

  default int i32(long address) {
    return read(address, Integer.BYTES).i32(0);
  }

  /** NUL-terminated UTF-8 text, cut at {@code limit} bytes. */
  default String cString(long address, int limit) {
    Bytes bytes = readUpTo(address, limit);
    if (bytes.size() == 0) {
      throw new MemoryFault(address);
    }
    return bytes.cString(0);
  }
}
