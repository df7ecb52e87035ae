package dev.pydx.unwind;

import dev.pydx.binary.dwarf.RangeIndex;
import dev.pydx.binary.elf.Symbol;
import dev.pydx.binary.elf.SymbolTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Either the functions or the variables of one symbol table, by link-time address. */
final class SymbolIndex {
  /** How far a symbol without a size, as assembly code often has, is taken to reach at most. */
  private static final int MAX_UNSIZED = 1 << 14;

  private final SymbolTable table;
  private final RangeIndex sized = new RangeIndex();
  private final RangeIndex unsized = new RangeIndex();

  private SymbolIndex(SymbolTable table) {
    this.table = table;
  }

  static SymbolIndex ofCode(SymbolTable table) {
    SymbolIndex index = new SymbolIndex(table);
    for (int i = 0, count = table.size(); i < count; i++) {
      int type = table.type(i);
      if (type == Symbol.FUNCTION
          || type == Symbol.INDIRECT_FUNCTION
          || (type == Symbol.UNTYPED && table.binding(i) != Symbol.LOCAL)) {
        index.add(i);
      }
    }
    return index;
  }

  static SymbolIndex ofData(SymbolTable table) {
    SymbolIndex index = new SymbolIndex(table);
    for (int i = 0, count = table.size(); i < count; i++) {
      if (table.type(i) == Symbol.OBJECT) {
        index.add(i);
      }
    }
    return index;
  }

  private void add(int symbol) {
    long start = table.address(symbol);
    long size = table.extent(symbol);
    if (start != 0 && table.isDefined(symbol)) {
      (size == 0 ? unsized : sized).add(start, start + (size == 0 ? MAX_UNSIZED : size), symbol);
    }
  }

  /** The names of the symbol that covers an address, the most public first. */
  List<String> covering(long address) {
    return names(sized.findAll(address));
  }

  /** The last symbol without a size before an address, unless one with a size lies between. */
  Optional<Symbol> unsizedBefore(long address) {
    long[] aliases = unsized.findAll(address);
    List<String> names = names(aliases);
    if (names.isEmpty()) {
      return Optional.empty();
    }
    Symbol symbol = table.get((int) aliases[0]);
    return sized.lastStart(address) >= symbol.address()
        ? Optional.empty()
        : Optional.of(new Symbol(names.getFirst(), symbol.address(), 0, symbol.type(), true));
  }

  private List<String> names(long[] symbols) {
    List<Alias> aliases = new ArrayList<>();
    for (long symbol : symbols) {
      String name = SymbolNames.plain(table.get((int) symbol).name());
      if (!name.isEmpty()) {
        aliases.add(new Alias(name, table.binding((int) symbol)));
      }
    }
    aliases.sort(null);
    List<String> names = new ArrayList<>();
    for (Alias alias : aliases) {
      names.add(alias.name());
    }
    return names;
  }

  /**
   * Orders {@code raise} before the weak {@code gsignal}, and {@code free} before {@code cfree}.
   */
  private record Alias(String name, int binding) implements Comparable<Alias> {
    @Override
    public int compareTo(Alias other) {
      int order = Boolean.compare(binding == Symbol.LOCAL, other.binding == Symbol.LOCAL);
      if (order == 0) {
        order = SymbolNames.leadingUnderscores(name) - SymbolNames.leadingUnderscores(other.name);
      }
      if (order == 0) {
        order = Boolean.compare(binding == Symbol.WEAK, other.binding == Symbol.WEAK);
      }
      if (order == 0) {
        order = name.length() - other.name.length();
      }
      return order != 0 ? order : name.compareTo(other.name);
    }
  }
}
