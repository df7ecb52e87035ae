package dev.pydx.binary.elf;

import dev.pydx.binary.Bytes;
import java.util.ArrayList;
import java.util.List;

/** An entry of a note segment. */
public record Note(String owner, int type, Bytes data) {
  private static final int HEADER_SIZE = 12;

  /** Reads the notes that are whole; one that is cut short ends the list. */
  public static List<Note> readAll(Bytes bytes, long segmentAlign) {
    long align = segmentAlign == 8 ? 8 : 4;
    List<Note> notes = new ArrayList<>();
    long at = 0;
    while (at + HEADER_SIZE <= bytes.size()) {
      long ownerSize = bytes.u32(at);
      long dataSize = bytes.u32(at + 4);
      long data = (at + HEADER_SIZE + ownerSize + align - 1) & -align;
      if (data + dataSize > bytes.size()) {
        break;
      }
      String owner = bytes.slice(at + HEADER_SIZE, ownerSize).cString(0);
      notes.add(new Note(owner, bytes.i32(at + 8), bytes.slice(data, dataSize)));
      at = (data + dataSize + align - 1) & -align;
    }
    return notes;
  }
}
