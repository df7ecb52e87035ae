package dev.pydx.target;

import dev.pydx.binary.Bytes;
import java.util.HashMap;
import java.util.Map;

/**
 * Keeps each page that is read, so that small reads are cheap, and what was read while a process
 * was paused stays as it was then. Bulk reads pass through, except for pages already kept.
 */
public final class PageCache implements Memory {
  private static final int BULK_READ = 16 * PAGE_SIZE;

  private final Memory source;
  private final Map<Long, Bytes> pages = new HashMap<>();

  public PageCache(Memory source) {
    this.source = source;
  }

  /** Forgets every page, so that the next reads see the source as it is by then. */
  public void clear() {
    pages.clear();
  }

  /** Reads and keeps a range now. */
  public void keep(long start, long end) {
    long address = start & -PAGE_SIZE;
    while (address < end && page(address).size() > 0) {
      address += PAGE_SIZE;
    }
  }

  @Override
  public int readSome(long address, byte[] into, int offset, int length) {
    int done = 0;
    while (done < length) {
      long at = address + done;
      int inPage = (int) (at & (PAGE_SIZE - 1));
      int wanted = Math.min(length - done, PAGE_SIZE - inPage);
      int count;
      if (length >= BULK_READ && !pages.containsKey(at / PAGE_SIZE)) {
        count = source.readSome(at, into, offset + done, wanted);
      } else {
        Bytes page = page(at - inPage);
        count = (int) Math.min(wanted, page.size() - inPage);
        if (count > 0) {
          page.copyTo(inPage, into, offset + done, count);
        }
      }
      done += Math.max(count, 0);
      if (count < wanted) {
        break;
      }
    }
    return done;
  }

  @Override
  public long i64(long address) {
    int inPage = (int) (address & (PAGE_SIZE - 1));
    Bytes page = page(address - inPage);
    return inPage + Long.BYTES <= page.size() ? page.i64(inPage) : Memory.super.i64(address);
  }

  private Bytes page(long start) {
    Long number = start / PAGE_SIZE;
    Bytes page = pages.get(number);
    if (page == null) {
      page = source.readUpTo(start, PAGE_SIZE);
      page = page.size() == 0 ? Bytes.EMPTY : page;
      pages.put(number, page);
    }
    return page;
  }
}
