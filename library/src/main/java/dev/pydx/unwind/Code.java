package dev.pydx.unwind;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.FormatException;
import dev.pydx.binary.elf.Segment;
import dev.pydx.target.AddressSpace;
import dev.pydx.target.LoadedModule;
import dev.pydx.target.Mapping;
import dev.pydx.target.Memory;
import java.util.Optional;

/** A target's machine code, from its memory or, since a core leaves code out, from its files. */
final class Code {
  private final Memory memory;
  private final AddressSpace space;

  Code(Memory memory, AddressSpace space) {
    this.memory = memory;
    this.space = space;
  }

  /** Whether an address is executable, even if its bytes cannot be had. */
  boolean contains(long address) {
    Optional<Mapping> mapping = space.mappingAt(address);
    if (mapping.isPresent() && mapping.get().executable()) {
      return true;
    }
    // A core by gdb records no permissions for the mappings that it leaves out.
    LoadedModule module = space.moduleAt(address).orElse(null);
    if (module != null) {
      for (Segment segment : module.elf().segments()) {
        long offset = address - module.bias() - segment.address();
        if (segment.type() == Segment.LOAD && offset >= 0 && offset < segment.memorySize()) {
          return segment.executable();
        }
      }
    }
    return false;
  }

  /** Up to {@code length} bytes from an address. */
  Bytes at(long address, int length) {
    Bytes bytes = memory.readUpTo(address, length);
    LoadedModule module = bytes.size() == length ? null : space.moduleAt(address).orElse(null);
    try {
      return module == null ? bytes : module.elf().atAddress(address - module.bias(), length);
    } catch (FormatException e) {
      return bytes;
    }
  }

  /** Up to {@code length} bytes that end at an address. */
  Bytes before(long address, int length) {
    Bytes bytes = at(address - length, length);
    int inPage = (int) (address & (Memory.PAGE_SIZE - 1));
    if (bytes.size() == length) {
      return bytes;
    }
    return inPage > 0 && inPage < length ? before(address, inPage) : Bytes.EMPTY;
  }
}
