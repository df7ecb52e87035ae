package dev.pydx.binary.elf;

import dev.pydx.binary.Bytes;
import java.util.ArrayList;
import java.util.List;

/**
 * An entry of a note segment.
 *
 * @param storedSize the room that it takes there, with its header and padding
 */
public record Note(String owner, int type, Bytes data, long storedSize) {
  public static final int HEADER_SIZE = 12;

  static final int MAX_COUNT = 1 << 19;

  private static final int MAX_OWNER_SIZE = 256;

  /** Reads the notes that are whole; one that is cut short ends the list. */
  public static List<Note> readAll(Bytes bytes, long segmentAlign) {
    long align = segmentAlign == 8 ? 8 : 4;
    List<Note> notes = new ArrayList<>();
    long at = 0;
    while (at + HEADER_SIZE <= bytes.size() && notes.size() < MAX_COUNT) {
      long ownerSize = bytes.u32(at);
      long dataSize = bytes.u32(at + 4);
      long data = (at + HEADER_SIZE + ownerSize + align - 1) & -align;
      if (ownerSize > MAX_OWNER_SIZE || data + dataSize > bytes.size()) {
        break;
      }
      String owner = bytes.slice(at + HEADER_SIZE, ownerSize).cString(0);
      long next = (data + dataSize + align - 1) & -align;
      notes.add(new Note(owner, bytes.i32(at + 8), bytes.slice(data, dataSize), next - at));
      at = next;
    }
    return notes;
  }
}
