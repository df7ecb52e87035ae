package dev.pydx.target.core;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.elf.DynamicSection;
import dev.pydx.binary.elf.Segment;
import dev.pydx.target.LoadedModule;
import dev.pydx.target.Memory;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The dynamic loader's list of what it has loaded ({@code struct link_map} in link.h). */
final class LinkMap {
  private static final int R_MAP = 8;
  private static final int GOT_LINK_MAP = 8;
  private static final int L_NAME = 8;
  private static final int L_LD = 16;
  private static final int L_NEXT = 24;
  private static final int L_PREV = 32;
  private static final int ENTRY_SIZE = 40;
  private static final int MAX_ENTRIES = 1 << 16;

  private final Memory memory;
  private final Map<Long, String> pathsByDynamicSection = new HashMap<>();

  /**
   * Reads what survives of the list. Its head is near the end of a core, so it is also entered from
   * the GOT of each lazily bound module, and followed in both directions.
   */
  LinkMap(Memory memory, List<LoadedModule> modules) {
    this.memory = memory;
    Deque<Long> pending = new ArrayDeque<>();
    for (LoadedModule module : modules) {
      DynamicSection dynamic = module.elf().dynamic();
      dynamic.debugAddress().ifPresent(debug -> pending.add(word(debug + R_MAP)));
      dynamic
          .globalOffsetTable()
          .ifPresent(got -> pending.add(word(module.bias() + got + GOT_LINK_MAP)));
    }
    Set<Long> seen = new HashSet<>();
    while (!pending.isEmpty() && seen.size() < MAX_ENTRIES) {
      long address = pending.pop();
      Bytes entry = seen.add(address) ? memory.readUpTo(address, ENTRY_SIZE) : Bytes.EMPTY;
      if (entry.size() == ENTRY_SIZE) {
        String path = memory.readUpTo(entry.i64(L_NAME), Memory.PAGE_SIZE).cString(0);
        pathsByDynamicSection.putIfAbsent(entry.i64(L_LD), path);
        pending.add(entry.i64(L_NEXT));
        pending.add(entry.i64(L_PREV));
      }
    }
  }

  /** The path that the loader opened. The program itself has none. */
  Optional<String> pathOf(LoadedModule module) {
    Optional<Segment> dynamic = module.elf().segment(Segment.DYNAMIC);
    String path =
        dynamic.isEmpty()
            ? ""
            : pathsByDynamicSection.getOrDefault(module.bias() + dynamic.get().address(), "");
    return path.isEmpty() ? Optional.empty() : Optional.of(path);
  }

  private long word(long address) {
    Bytes word = memory.readUpTo(address, Long.BYTES);
    return word.size() == Long.BYTES ? word.i64(0) : 0;
  }
}
