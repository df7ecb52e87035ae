package dev.pydx.target.proc;

import dev.pydx.target.Memory;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.BitSet;

/** Reads /proc/PID/pagemap (Linux's Documentation/admin-guide/mm/pagemap.rst). */
public final class PageMap {
  /** Bits 63 and 62 of an entry, in its last byte. */
  private static final int PRESENT_OR_SWAPPED = 0xc0;

  private static final int BATCH = 8192;

  private PageMap() {}

  /** Which of some pages are in memory or in swap. Those that the system hides count as being. */
  public static BitSet inUse(Task task, long start, int pages) {
    BitSet used = new BitSet();
    int page = 0;
    try (RandomAccessFile file = new RandomAccessFile(task.path("pagemap"), "r")) {
      file.seek(Long.divideUnsigned(start, Memory.PAGE_SIZE) * Long.BYTES);
      byte[] entries = new byte[Math.min(pages, BATCH) * Long.BYTES];
      while (page < pages) {
        int size = Math.min(pages - page, BATCH) * Long.BYTES;
        file.readFully(entries, 0, size);
        for (int at = Long.BYTES - 1; at < size; at += Long.BYTES, page++) {
          if ((entries[at] & PRESENT_OR_SWAPPED) != 0) {
            used.set(page);
          }
        }
      }
    } catch (IOException e) {
      used.set(page, pages);
    }
    return used;
  }
}
