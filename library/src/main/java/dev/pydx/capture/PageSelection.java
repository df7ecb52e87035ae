package dev.pydx.capture;

import dev.pydx.target.AddressSpace;
import dev.pydx.target.LoadedModule;
import dev.pydx.target.Mapping;
import dev.pydx.target.Memory;
import dev.pydx.target.UnreadableTargetException;
import dev.pydx.target.proc.Task;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * Chooses the pages to copy: those that the process has in memory or in swap, and that no file
 * holds. Reading any other could allocate it. See Linux's Documentation/admin-guide/mm/pagemap.rst.
 */
final class PageSelection implements AutoCloseable {
  private static final long PRESENT = 1L << 63;
  private static final long SWAPPED = 1L << 62;
  private static final long FILE_OR_SHARED = 1L << 61;
  private static final int BATCH = 8192;

  /** A writable file mapping up to this size may hold a lock; a larger one is taken for data. */
  private static final long SMALL_FILE = 1 << 20;

  private static final List<String> MEMORY_DEVICES = List.of("/dev/shm/", "/dev/zero", "/dev/huge");

  private final RandomAccessFile pagemap;
  private final AddressSpace binaries;
  private final byte[] bytes = new byte[BATCH * Long.BYTES];
  private final long[] entries = new long[BATCH];

  PageSelection(Task task, AddressSpace binaries) {
    this.binaries = binaries;
    try {
      this.pagemap = new RandomAccessFile(task.path("pagemap"), "r");
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  /** The runs of pages to copy from a mapping, in order of address. */
  List<Range> of(Mapping mapping) {
    List<Range> runs = new ArrayList<>();
    if (!isMemory(mapping)) {
      return runs;
    }
    if (isWantedWhole(mapping)) {
      return List.of(new Range(mapping.start(), mapping.end()));
    }
    long unwanted = wantsSharedPages(mapping) ? 0 : FILE_OR_SHARED;
    // Readers know a binary by its first page, which the loader has read.
    boolean header = startsModule(mapping);
    long runStart = header ? mapping.start() : -1;
    long address = mapping.start() + (header ? Memory.PAGE_SIZE : 0);
    while (address < mapping.end()) {
      int count = read(address, mapping.end());
      for (int i = 0; i < count; i++, address += Memory.PAGE_SIZE) {
        boolean wanted = (entries[i] & (PRESENT | SWAPPED)) != 0 && (entries[i] & unwanted) == 0;
        if (wanted && runStart < 0) {
          runStart = address;
        } else if (!wanted && runStart >= 0) {
          runs.add(new Range(runStart, address));
          runStart = -1;
        }
      }
    }
    if (runStart >= 0) {
      runs.add(new Range(runStart, mapping.end()));
    }
    return runs;
  }

  /** A read may disturb a device, and the kernel's own pages cannot be read. */
  static boolean isMemory(Mapping mapping) {
    String path = mapping.path();
    if (!mapping.readable() || path.startsWith("/sys/") || path.startsWith("/dmabuf")) {
      return false;
    } else if (path.startsWith("/dev/")) {
      return MEMORY_DEVICES.stream().anyMatch(path::startsWith);
    }
    return mapping.isFile()
        || mapping.isAnonymous()
        || path.startsWith("[anon_shmem:")
        || path.equals(Mapping.VDSO);
  }

  /**
   * A binary whose file cannot be opened, the vDSO among them; and a named semaphore, whose one
   * page exists even if a forked child has not touched it.
   */
  private boolean isWantedWhole(Mapping mapping) {
    LoadedModule module = binaries.moduleAt(mapping.start()).orElse(null);
    return module != null
        ? module.origin() == LoadedModule.Origin.MEMORY && module.path().equals(mapping.path())
        : mapping.path().startsWith("/dev/shm/sem.") && length(mapping) == Memory.PAGE_SIZE;
  }

  private boolean wantsSharedPages(Mapping mapping) {
    if (!mapping.isFile()) {
      return true;
    }
    return binaries.moduleAt(mapping.start()).isEmpty()
        && (mapping.deleted()
            || mapping.path().startsWith("/dev/")
            || (mapping.writable() && length(mapping) <= SMALL_FILE));
  }

  private boolean startsModule(Mapping mapping) {
    return binaries
        .moduleAt(mapping.start())
        .filter(it -> it.start() == mapping.start())
        .isPresent();
  }

  private static long length(Mapping mapping) {
    return mapping.end() - mapping.start();
  }

  private int read(long address, long end) {
    int count = (int) Math.min(BATCH, (end - address) / Memory.PAGE_SIZE);
    try {
      pagemap.seek(address / Memory.PAGE_SIZE * Long.BYTES);
      pagemap.readFully(bytes, 0, count * Long.BYTES);
    } catch (IOException e) {
      throw unreadable(e);
    }
    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().get(entries, 0, count);
    return count;
  }

  private static UnreadableTargetException unreadable(IOException cause) {
    return new UnreadableTargetException(
        "the process has ended, or the system hides its /proc/PID/pagemap; try gcore", cause);
  }

  @Override
  public void close() throws IOException {
    pagemap.close();
  }
}
