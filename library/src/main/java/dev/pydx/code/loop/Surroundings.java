package dev.pydx.code.loop;

import dev.pydx.target.AddressSpace;
import dev.pydx.target.Mapping;
import dev.pydx.target.Memory;
import dev.pydx.target.MemoryFault;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The target's memory, and who besides the thread can change it. */
final class Surroundings {
  /** The target keeps a copy of each page that is read. */
  private static final int MOST_PAGES = 12_000;

  private static final int RECENT = 256;

  enum Access {
    /** Code and constants. */
    NOBODY,
    /** The threads of the process. */
    PROCESS,
    /** Another process, a device or the kernel. It is not read, since a device may notice. */
    ANYBODY
  }

  private final Memory memory;
  private final AddressSpace space;
  private final Map<Long, Access> pages = new HashMap<>();
  private final long[] recentPages = new long[RECENT];
  private final @Nullable Access[] recent = new Access[RECENT];

  Surroundings(Memory memory, AddressSpace space) {
    this.memory = memory;
    this.space = space;
  }

  Word word(long address) {
    try {
      return access(address) == Access.ANYBODY ? Word.UNKNOWN : Word.of(memory.i64(address));
    } catch (MemoryFault e) {
      throw new Lost();
    }
  }

  Access access(long address) {
    long page = address / Memory.PAGE_SIZE;
    int slot = (int) page & (RECENT - 1);
    Access access = recent[slot];
    if (access == null || recentPages[slot] != page) {
      if (pages.size() > MOST_PAGES) {
        throw new Lost();
      }
      access = pages.computeIfAbsent(page, number -> classify(address));
      recent[slot] = access;
      recentPages[slot] = page;
    }
    return access;
  }

  /** Linux gives every shared mapping a name, even an anonymous one. */
  private Access classify(long address) {
    Mapping mapping = space.mappingAt(address).orElseThrow(Lost::new);
    String name = mapping.path();
    boolean own =
        name.isEmpty()
            || name.equals("[heap]")
            || name.startsWith("[stack")
            || name.startsWith("[anon:")
            || name.startsWith("/anon_hugepage")
            || space.moduleAt(address).isPresent();
    if (!own) {
      return Access.ANYBODY;
    }
    return mapping.writable() ? Access.PROCESS : Access.NOBODY;
  }
}
