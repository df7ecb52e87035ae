package dev.pydx.target;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.elf.DynamicSection.Slot;
import dev.pydx.binary.elf.ElfFile;
import dev.pydx.binary.elf.Symbol;
import dev.pydx.binary.elf.SymbolTable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * The addresses that the loader gave to the imports of known modules. They identify a library of
 * which a truncated core holds nothing, as is usual for libc, which lies near the end.
 */
final class ImportWitnesses {
  /** A different build moves at least one of so many functions. */
  private static final int REQUIRED = 16;

  private static final int CONFIRMED_PER_STRAY = 100;

  private final NavigableMap<Long, String> imports = new TreeMap<>();

  ImportWitnesses(Memory memory, List<LoadedModule> modules) {
    Memory cached = new PageCache(memory);
    for (LoadedModule module : modules) {
      if (module.origin() == LoadedModule.Origin.FILE) {
        for (Slot slot : module.elf().dynamic().slots()) {
          Bytes value = cached.readUpTo(module.bias() + slot.address(), Long.BYTES);
          // A pointer to data may be changed by the program, or have an offset added.
          if (value.size() == Long.BYTES && slot.symbol().type() == Symbol.FUNCTION) {
            imports.put(value.i64(0), slot.symbol().name());
          }
        }
      }
    }
  }

  /** Whether the file's exports are where those imports say, and there are enough of them. */
  boolean vouchFor(ElfFile file, Placement placement) {
    Map<Long, String> inside = new HashMap<>(imports.subMap(placement.start(), placement.end()));
    if (inside.size() < REQUIRED) {
      return false;
    }
    Set<String> chosenAtRunTime = new HashSet<>();
    int confirmed = 0;
    SymbolTable symbols = file.dynamic().symbols();
    for (int i = 0; i < symbols.size(); i++) {
      Symbol symbol = symbols.get(i);
      if (symbol.type() == Symbol.INDIRECT_FUNCTION) {
        chosenAtRunTime.add(symbol.name());
      } else if (inside.remove(placement.bias() + symbol.address(), symbol.name())) {
        confirmed++;
      }
    }
    inside.values().removeAll(chosenAtRunTime);
    // A function pointer in writable data may have been pointed at another function since.
    return confirmed >= REQUIRED && inside.size() <= confirmed / CONFIRMED_PER_STRAY;
  }
}
