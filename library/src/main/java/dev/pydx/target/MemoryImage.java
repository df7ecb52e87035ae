package dev.pydx.target;

import dev.pydx.binary.ByteSource;
import dev.pydx.binary.Bytes;
import dev.pydx.binary.FormatException;
import dev.pydx.binary.elf.Segment;
import java.util.List;

/** The loaded segments of a binary, read from target memory by their offsets in its file. */
final class MemoryImage implements ByteSource {
  private static final int MAX_SLICE = 128 << 20;

  private final Memory memory;
  private final long bias;
  private final List<Segment> loads;

  MemoryImage(Memory memory, long bias, List<Segment> loads) {
    this.memory = memory;
    this.bias = bias;
    this.loads = loads;
  }

  @Override
  public long size() {
    return loads.getLast().offset() + loads.getLast().fileSize();
  }

  @Override
  public Bytes slice(long offset, long length) {
    for (Segment load : loads) {
      long inSegment = offset - load.offset();
      if (inSegment >= 0 && length >= 0 && inSegment <= load.fileSize() - length) {
        return read(bias + load.address() + inSegment, length);
      }
    }
    throw new FormatException("offset " + offset + " of the binary is not loaded");
  }

  private Bytes read(long address, long length) {
    if (length > MAX_SLICE) {
      throw new FormatException("a table of " + length + " bytes is too large to copy");
    }
    try {
      if (length > Memory.PAGE_SIZE) {
        // Fail before allocating, since a core lacks most of an image.
        memory.read(address + length - 1, 1);
      }
      return memory.read(address, (int) length);
    } catch (MemoryFault e) {
      throw new FormatException(e.getMessage(), e);
    }
  }
}
