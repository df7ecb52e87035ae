package dev.pydx.target.core;

import dev.pydx.binary.ByteSource;
import dev.pydx.binary.FormatException;
import dev.pydx.binary.elf.Segment;
import dev.pydx.target.AddressSpace;
import dev.pydx.target.LoadedModule;
import dev.pydx.target.Mapping;
import dev.pydx.target.Memory;
import java.util.Arrays;
import java.util.Optional;

/**
 * The memory of a dumped process: what the core holds, and for pages that it left out because they
 * had not changed, the binary that is shown to be the one dumped. A page that was dumped and then
 * lost may have changed, so it stays unreadable.
 */
final class CoreMemory implements Memory {
  private final DumpedMemory dumped;
  private final AddressSpace space;

  CoreMemory(DumpedMemory dumped, AddressSpace space) {
    this.dumped = dumped;
    this.space = space;
  }

  @Override
  public int readSome(long address, byte[] into, int offset, int length) {
    int done = 0;
    while (done < length) {
      long at = address + done;
      int count =
          dumped.wasDumped(at)
              ? dumped.readSome(at, into, offset + done, length - done)
              : readFromBinary(at, into, offset + done, length - done);
      if (count == 0) {
        break;
      }
      done += count;
    }
    return done;
  }

  private int readFromBinary(long address, byte[] into, int offset, int length) {
    LoadedModule module = space.moduleAt(address).orElse(null);
    Mapping mapping = space.mappingAt(address).orElse(null);
    if (module == null
        || mapping == null
        || module.origin() != LoadedModule.Origin.FILE
        || !mapping.path().equals(module.path())
        || !mapping.readable()
        || mayHaveChanged(module, address)) {
      return 0;
    }
    ByteSource file = module.elf().source();
    long position = mapping.offset() + (address - mapping.start());
    int count = (int) Math.min(length, PAGE_SIZE - (address & (PAGE_SIZE - 1)));
    if (position < 0 || (position & -PAGE_SIZE) >= file.size()) {
      return 0;
    }
    // mmap fills the rest of a file's last page with zeros.
    int inFile = Math.clamp(file.size() - position, 0, count);
    Arrays.fill(into, offset + inFile, offset + count, (byte) 0);
    try {
      file.slice(Math.min(position, file.size()), inFile).copyTo(0, into, offset, inFile);
      return count;
    } catch (FormatException e) {
      return 0;
    }
  }

  /**
   * A filter may leave out even written pages. The loader writes beside the dynamic section of
   * every binary, so a core without that page says nothing of the binary's other data.
   */
  private boolean mayHaveChanged(LoadedModule module, long address) {
    Optional<Segment> load = module.elf().loadOnPage(address - module.bias());
    if (load.isEmpty() || !load.get().writable()) {
      return false;
    }
    Optional<Segment> dynamic = module.elf().segment(Segment.DYNAMIC);
    return dynamic.isEmpty() || !dumped.wasDumped(module.bias() + dynamic.get().address());
  }
}
