package dev.pydx.binary.compress;

import java.io.IOException;
import java.util.Arrays;

/**
 * Decodes the blocks of one LZ4 frame ("LZ4 Block Format Description"). It keeps the output that a
 * linked block may refer back to.
 */
final class Lz4Window {
  private static final int HISTORY = 64 * 1024;
  private static final int MIN_MATCH = 4;
  private static final int LENGTH_CONTINUES = 15;

  private final int maxBlockSize;
  private final byte[] output;
  private int start;
  private int end;
  private int inputAt;

  Lz4Window(int maxBlockSize) {
    this.maxBlockSize = maxBlockSize;
    this.output = new byte[HISTORY + maxBlockSize];
  }

  int maxBlockSize() {
    return maxBlockSize;
  }

  int remaining() {
    return end - start;
  }

  /** Hands out decoded bytes, and returns how many. */
  int take(byte[] into, int offset, int length) {
    int count = Math.min(length, remaining());
    System.arraycopy(output, start, into, offset, count);
    start += count;
    return count;
  }

  /** Adds a block that was stored without compression. */
  void store(byte[] block, int length) throws IOException {
    slide();
    literals(block, 0, length);
  }

  /** Decodes a block. If it is the first part of one, the result is the first part of its data. */
  void decode(byte[] block, int length) throws IOException {
    slide();
    inputAt = 0;
    while (inputAt < length) {
      int token = block[inputAt++] & 0xff;
      int count = Math.min(length(token >>> 4, block, length), length - inputAt);
      literals(block, inputAt, count);
      inputAt += count;
      if (length - inputAt < Short.BYTES) {
        return;
      }
      int distance = (block[inputAt] & 0xff) | (block[inputAt + 1] & 0xff) << 8;
      inputAt += Short.BYTES;
      match(distance, MIN_MATCH + length(token & LENGTH_CONTINUES, block, length));
    }
  }

  private void slide() {
    int kept = Math.min(end, HISTORY);
    System.arraycopy(output, end - kept, output, 0, kept);
    start = kept;
    end = kept;
  }

  private int length(int nibble, byte[] block, int blockLength) {
    int length = nibble;
    boolean continues = nibble == LENGTH_CONTINUES;
    while (continues && inputAt < blockLength && length <= maxBlockSize) {
      int next = block[inputAt++] & 0xff;
      length += next;
      continues = next == 0xff;
    }
    return length;
  }

  private void literals(byte[] block, int offset, int count) throws IOException {
    require(count <= maxBlockSize - remaining());
    System.arraycopy(block, offset, output, end, count);
    end += count;
  }

  private void match(int distance, int count) throws IOException {
    require(distance > 0 && distance <= end && count <= maxBlockSize - remaining());
    int from = end - distance;
    int stop = end + count;
    if (distance == 1) {
      Arrays.fill(output, end, stop, output[from]);
      end = stop;
    }
    // A match may overlap its own output, which doubles what each copy can take.
    while (end < stop) {
      int piece = Math.min(end - from, stop - end);
      System.arraycopy(output, from, output, end, piece);
      end += piece;
    }
  }

  /** Nothing of a damaged block can be trusted, so its output is dropped. */
  private void require(boolean valid) throws IOException {
    if (!valid) {
      end = start;
      throw new IOException("damaged block");
    }
  }
}
