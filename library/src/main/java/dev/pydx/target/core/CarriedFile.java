package dev.pydx.target.core;

import dev.pydx.binary.ByteSource;
import dev.pydx.binary.Bytes;
import dev.pydx.binary.FormatException;
import java.util.List;

/** A file inside a capture. The parts that were left out of it cannot be read. */
record CarriedFile(ByteSource capture, long size, List<Part> parts) implements ByteSource {
  /** The bytes from {@code offset} of the file lie at {@code position} of the capture. */
  record Part(long offset, long length, long position) {}

  @Override
  public Bytes slice(long offset, long length) {
    for (Part part : parts) {
      long inPart = offset - part.offset();
      if (inPart >= 0 && length >= 0 && inPart <= part.length() - length) {
        return capture.slice(part.position() + inPart, length);
      }
    }
    throw new FormatException(length + " bytes at " + offset + " were not captured");
  }
}
