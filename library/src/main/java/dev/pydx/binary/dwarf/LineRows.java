package dev.pydx.binary.dwarf;

import java.util.Arrays;

/** The rows that a line program produces, in sequences of rising addresses. */
final class LineRows {
  static final int NONE = -1;

  private final RangeIndex sequences = new RangeIndex();
  private long[] addresses = new long[256];
  private int[] files = new int[256];
  private int[] lines = new int[256];
  private int size;
  private int sequenceStart;

  /**
   * Of the rows at one address only the last is kept. The others mark statements that were left
   * with no instruction of their own.
   */
  void add(long address, int file, int line) {
    if (size > sequenceStart && addresses[size - 1] == address) {
      size--;
    }
    if (size > sequenceStart && files[size - 1] == file && lines[size - 1] == line) {
      return;
    }
    if (size == addresses.length) {
      addresses = Arrays.copyOf(addresses, 2 * size);
      files = Arrays.copyOf(files, 2 * size);
      lines = Arrays.copyOf(lines, 2 * size);
    }
    addresses[size] = address;
    files[size] = file;
    lines[size++] = line;
  }

  /** Ends a sequence, which is dropped unless it is {@code live}. */
  void endSequence(long end, boolean live) {
    if (live && size > sequenceStart) {
      sequences.add(addresses[sequenceStart], end, (long) sequenceStart << Integer.SIZE | size);
      sequenceStart = size;
    }
    size = sequenceStart;
  }

  /** The row that covers an address, or {@link #NONE}. */
  int find(long address) {
    long sequence = sequences.find(address);
    if (sequence == RangeIndex.NONE) {
      return NONE;
    }
    int first = (int) (sequence >>> Integer.SIZE);
    int found = Arrays.binarySearch(addresses, first, (int) sequence, address);
    return found >= 0 ? found : Math.max(first, -found - 2);
  }

  int file(int row) {
    return files[row];
  }

  int line(int row) {
    return lines[row];
  }
}
