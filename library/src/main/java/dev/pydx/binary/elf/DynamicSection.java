package dev.pydx.binary.elf;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.FormatException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What the dynamic loader sees of a binary: its name, needs, exports and imports. It needs no
 * section headers, so it works on an image in memory. What cannot be read counts as empty.
 */
public final class DynamicSection {
  private static final int ENTRY_SIZE = 16;
  private static final int RELOCATION_SIZE = 24;
  private static final long DT_NULL = 0;
  private static final long DT_NEEDED = 1;
  private static final long DT_PLTRELSZ = 2;
  private static final long DT_HASH = 4;
  private static final long DT_STRTAB = 5;
  private static final long DT_SYMTAB = 6;
  private static final long DT_RELA = 7;
  private static final long DT_RELASZ = 8;
  private static final long DT_STRSZ = 10;
  private static final long DT_SONAME = 14;
  private static final long DT_JMPREL = 23;
  private static final long DT_GNU_HASH = 0x6ffffef5L;

  /** A word that the loader fills with the address of a named symbol. */
  public record Slot(long address, Symbol symbol) {}

  private final ElfFile elf;
  private final Bytes entries;
  private final long appliedBias;
  private final Bytes strings;
  private final Bytes gnuHash;
  private final SymbolTable symbols;

  DynamicSection(ElfFile elf, Bytes entries, long appliedBias) {
    this.elf = elf;
    this.entries = entries;
    this.appliedBias = appliedBias;
    this.strings = table(DT_STRTAB, value(DT_STRSZ).orElse(0));
    this.gnuHash = readGnuHash();
    this.symbols =
        new SymbolTable(table(DT_SYMTAB, countSymbols() * SymbolTable.ENTRY_SIZE), strings);
  }

  public Optional<String> soname() {
    return strings(DT_SONAME).stream().findFirst();
  }

  public List<String> needed() {
    return strings(DT_NEEDED);
  }

  public SymbolTable symbols() {
    return symbols;
  }

  /** Finds an exported symbol, through the hash table where there is one. */
  public Optional<Symbol> export(String name) {
    if (gnuHash.size() == 0 || gnuHash.u32(0) == 0) {
      return symbols.find(name);
    }
    byte[] wanted = SymbolTable.terminated(name);
    int hash = 5381;
    for (int i = 0; i < wanted.length - 1; i++) {
      hash = hash * 33 + (wanted[i] & 0xff);
    }
    long bucket = Integer.toUnsignedLong(hash) % gnuHash.u32(0);
    long index = gnuHash.u32(bucketsOffset(gnuHash) + 4 * bucket);
    for (; index != 0 && index >= gnuHash.u32(4) && index < symbols.size(); index++) {
      if (symbols.defines((int) index, wanted)) {
        return Optional.of(symbols.get((int) index));
      }
      long link = chainOffset(gnuHash, index);
      if (link >= gnuHash.size() || (gnuHash.i32(link) & 1) != 0) {
        break;
      }
    }
    return Optional.empty();
  }

  /** The GOT and data slots that name a symbol, imported or interposable. */
  public List<Slot> slots() {
    List<Slot> slots = new ArrayList<>();
    addSlots(table(DT_RELA, value(DT_RELASZ).orElse(0)), slots);
    addSlots(table(DT_JMPREL, value(DT_PLTRELSZ).orElse(0)), slots);
    return slots;
  }

  private void addSlots(Bytes relocations, List<Slot> slots) {
    for (long at = 0; at + RELOCATION_SIZE <= relocations.size(); at += RELOCATION_SIZE) {
      int index = relocations.i32(at + 12);
      if (index > 0 && index < symbols.size()) {
        slots.add(new Slot(relocations.i64(at), symbols.get(index)));
      }
    }
  }

  /** The table records no length: it ends with the chain that starts last. */
  private Bytes readGnuHash() {
    Bytes header = table(DT_GNU_HASH, 16);
    if (header.size() == 0) {
      return Bytes.EMPTY;
    }
    long chains = chainOffset(header, header.u32(4));
    Bytes buckets = table(DT_GNU_HASH, chains);
    long last = 0;
    for (long at = bucketsOffset(header); at < buckets.size(); at += 4) {
      last = Math.max(last, buckets.u32(at));
    }
    if (last == 0 || last < header.u32(4)) {
      return buckets;
    }
    try {
      long start = pointer(DT_GNU_HASH);
      while ((elf.atAddress(start + chainOffset(header, last), 4).i32(0) & 1) == 0) {
        last++;
      }
      return table(DT_GNU_HASH, chainOffset(header, last + 1));
    } catch (FormatException e) {
      return Bytes.EMPTY;
    }
  }

  private long countSymbols() {
    Bytes classic = table(DT_HASH, 8);
    if (classic.size() > 0) {
      return classic.u32(4);
    }
    if (gnuHash.size() == 0) {
      return 0;
    }
    long firstHashed = gnuHash.u32(4);
    return firstHashed + (gnuHash.size() - chainOffset(gnuHash, firstHashed)) / 4;
  }

  private static long bucketsOffset(Bytes header) {
    return 16 + 8 * header.u32(8);
  }

  private static long chainOffset(Bytes header, long symbolIndex) {
    return bucketsOffset(header) + 4 * (header.u32(0) + symbolIndex - header.u32(4));
  }

  private Bytes table(long tag, long length) {
    try {
      return value(tag).isPresent() ? elf.atAddress(pointer(tag), length) : Bytes.EMPTY;
    } catch (FormatException e) {
      return Bytes.EMPTY;
    }
  }

  /** glibc adds the load bias to these pointers in memory; musl and the vDSO leave them alone. */
  private long pointer(long tag) {
    long pointer = value(tag).orElse(0);
    return appliedBias > 0 && pointer >= appliedBias ? pointer - appliedBias : pointer;
  }

  private OptionalLong value(long tag) {
    for (long at = 0; isEntry(at); at += ENTRY_SIZE) {
      if (entries.i64(at) == tag) {
        return OptionalLong.of(entries.i64(at + 8));
      }
    }
    return OptionalLong.empty();
  }

  private List<String> strings(long tag) {
    List<String> found = new ArrayList<>();
    for (long at = 0; isEntry(at); at += ENTRY_SIZE) {
      long offset = entries.i64(at + 8);
      if (entries.i64(at) == tag && offset >= 0 && offset < strings.size()) {
        found.add(strings.cString(offset));
      }
    }
    return found;
  }

  private boolean isEntry(long at) {
    return at + ENTRY_SIZE <= entries.size() && entries.i64(at) != DT_NULL;
  }
}
