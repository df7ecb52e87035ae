package dev.pydx.target;

import dev.pydx.binary.elf.ElfFile;
import dev.pydx.binary.elf.Symbol;
import java.util.Optional;
import java.util.OptionalLong;

/** An executable or shared library in a target. Two modules are equal only if they are the same. */
public final class LoadedModule {
  /** Where the bytes of {@link #elf} come from. */
  public enum Origin {
    /** A file shown to be the one that is loaded. */
    FILE,
    /** The target's memory: no sections, and from a core seldom more than headers and data. */
    MEMORY
  }

  private final String path;
  private final long start;
  private final long end;
  private final long bias;
  private final ElfFile elf;
  private final Origin origin;

  LoadedModule(String path, long start, long end, long bias, ElfFile elf, Origin origin) {
    this.path = path;
    this.start = start;
    this.end = end;
    this.bias = bias;
    this.elf = elf;
    this.origin = origin;
  }

  /** The path as the target names it. */
  public String path() {
    return path;
  }

  public String fileName() {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  public long start() {
    return start;
  }

  /** The end of the last segment, zero-filled data included. */
  public long end() {
    return end;
  }

  /** What to add to a link-time address to get the address in the target. */
  public long bias() {
    return bias;
  }

  public ElfFile elf() {
    return elf;
  }

  public Origin origin() {
    return origin;
  }

  public boolean contains(long address) {
    return address >= start && address < end;
  }

  /** The address of this module's own definition of an exported symbol. */
  public OptionalLong export(String name) {
    return address(elf.dynamic().export(name));
  }

  /** As {@link #export}, but it also searches the full symbol table, which is slow and optional. */
  public OptionalLong symbol(String name) {
    OptionalLong exported = export(name);
    return exported.isPresent() ? exported : address(elf.symbolTable().find(name));
  }

  private OptionalLong address(Optional<Symbol> symbol) {
    return symbol.isPresent()
        ? OptionalLong.of(symbol.get().address() + bias)
        : OptionalLong.empty();
  }

  @Override
  public String toString() {
    return path;
  }
}
