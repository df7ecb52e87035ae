package dev.pydx.target.live;

import dev.pydx.target.Memory;
import dev.pydx.target.PageCache;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The memory of a live process, as of its latest snapshot. It learns which pages a reader wants, so
 * that a second attempt can copy them all in far less time than the reader takes.
 */
final class SnapshotMemory {
  private final PageCache cache;
  private final Set<Long> wanted = new LinkedHashSet<>();
  private boolean learning;
  private long reads;

  SnapshotMemory(Memory process) {
    this.cache =
        new PageCache((address, into, offset, length) -> {
          note(address);
          return process.readSome(address, into, offset, length);
        });
  }

  Memory memory() {
    return cache;
  }

  /** How often the process itself has been read. */
  long reads() {
    return reads;
  }

  void startSnapshot() {
    learning = true;
  }

  /** Drops every copy, and copies anew the pages that this snapshot has wanted so far. */
  void refresh() {
    cache.clear();
    for (long page : List.copyOf(wanted)) {
      cache.keep(page, page + Memory.PAGE_SIZE);
    }
  }

  void keep(long start, long end) {
    cache.keep(start, end);
  }

  void endSnapshot() {
    learning = false;
    wanted.clear();
  }

  private void note(long address) {
    reads++;
    if (learning) {
      wanted.add(address & -Memory.PAGE_SIZE);
    }
  }
}
