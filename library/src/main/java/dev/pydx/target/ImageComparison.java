package dev.pydx.target;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.FormatException;
import dev.pydx.binary.elf.ElfFile;
import dev.pydx.binary.elf.Relocations;
import dev.pydx.binary.elf.Segment;
import java.util.Arrays;
import java.util.Optional;

/**
 * Compares a file with what memory holds of a binary beyond its first page. That page alone cannot
 * tell two builds apart when a change leaves every segment its size. The work is bounded, whatever
 * the size of the binary.
 */
final class ImageComparison {
  private static final int SAMPLE_SIZE = 4 * Memory.PAGE_SIZE;
  private static final int SAMPLED_RELOCATIONS = 512;
  private static final byte BREAKPOINT = (byte) 0xcc;
  private static final int DT_DEBUG = 21;
  private static final int DYNAMIC_ENTRY_SIZE = 16;

  private final Memory memory;
  private final ElfFile file;
  private final Placement placement;

  ImageComparison(Memory memory, ElfFile file, Placement placement) {
    this.memory = memory;
    this.file = file;
    this.placement = placement;
  }

  /** The dynamic section is what proves a match, as it holds the place and size of every table. */
  BinaryMatch compare() {
    try {
      for (Segment load : placement.loads()) {
        if (!constantPartsAgree(load)) {
          return BinaryMatch.DIFFERENT;
        }
      }
      Segment dynamic = file.segment(Segment.DYNAMIC).orElse(null);
      int size = dynamic == null ? 0 : Math.clamp(dynamic.fileSize(), 0, Memory.PAGE_SIZE);
      Bytes loaded = dynamic == null ? Bytes.EMPTY : read(dynamic.address(), size);
      if (dynamic == null || size == 0 || loaded.size() < size) {
        return BinaryMatch.UNPROVEN;
      }
      return dynamicAgrees(file.source().slice(dynamic.offset(), size), loaded) && pointersAgree()
          ? BinaryMatch.SAME_CONTENTS
          : BinaryMatch.DIFFERENT;
    } catch (FormatException e) {
      return BinaryMatch.DIFFERENT;
    }
  }

  /**
   * Of a read-only segment, both ends. Of a writable one, the start of its first page: that shows
   * the end of the segment before it in the file, mostly unwind tables, and is in every core.
   */
  private boolean constantPartsAgree(Segment load) {
    if (load.writable()) {
      long lead = load.address() & (Memory.PAGE_SIZE - 1);
      return sharesPage(load) || agrees(load, -lead, (int) lead);
    }
    int size = Math.clamp(load.fileSize(), 0, SAMPLE_SIZE);
    return agrees(load, 0, size)
        && (size == load.fileSize() || agrees(load, load.fileSize() - size, size));
  }

  private boolean sharesPage(Segment load) {
    long page = load.address() & -Memory.PAGE_SIZE;
    for (Segment other : placement.loads()) {
      if (other.address() < load.address() && other.address() + other.memorySize() > page) {
        return true;
      }
    }
    return false;
  }

  private boolean agrees(Segment load, long from, int length) {
    if (length == 0 || read(load.address() + from, 1).size() == 0) {
      return true;
    }
    byte[] loaded = read(load.address() + from, length).toArray();
    byte[] stored = file.source().slice(load.offset() + from, loaded.length).toArray();
    if (Arrays.equals(loaded, stored)) {
      return true;
    }
    for (int i = 0; i < loaded.length; i++) {
      // Debuggers and uprobes plant breakpoints in code.
      if (loaded[i] != stored[i] && !(load.executable() && loaded[i] == BREAKPOINT)) {
        return !load.writable() && file.dynamic().relocatesCode();
      }
    }
    return true;
  }

  private boolean dynamicAgrees(Bytes stored, Bytes loaded) {
    for (long at = 0; at + DYNAMIC_ENTRY_SIZE <= stored.size(); at += DYNAMIC_ENTRY_SIZE) {
      long tag = stored.i64(at);
      long change = loaded.i64(at + Long.BYTES) - stored.i64(at + Long.BYTES);
      if (tag != loaded.i64(at) || (change != 0 && change != placement.bias() && tag != DT_DEBUG)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Pointers that became read-only after relocation still give the places of functions and data.
   */
  private boolean pointersAgree() {
    Optional<Segment> fixed = file.segment(Segment.GNU_RELRO);
    if (fixed.isEmpty()) {
      return true;
    }
    long start = fixed.get().address();
    Relocations relocations = file.dynamic().leadingRelocations(SAMPLED_RELOCATIONS);
    Bytes loaded = read(start, Math.clamp(fixed.get().memorySize(), 0, SAMPLE_SIZE));
    for (int i = 0; i < relocations.size(); i++) {
      long at = relocations.address(i) - start;
      if (relocations.isRelative(i) && at >= 0 && at <= loaded.size() - Long.BYTES) {
        long pointer = loaded.i64(at);
        // Any other value is a hook, or a slot that the loader had not reached.
        boolean own = pointer >= placement.start() && pointer < placement.end();
        if (own && pointer != placement.bias() + relocations.addend(i)) {
          return false;
        }
      }
    }
    return true;
  }

  private Bytes read(long address, int length) {
    return memory.readUpTo(placement.bias() + address, length);
  }
}
