package dev.pydx.unwind;

import dev.pydx.target.Mapping;
import dev.pydx.target.Memory;
import dev.pydx.target.MemoryFault;
import dev.pydx.target.Target;
import java.util.Optional;

/** Stack memory as a scan sees it. */
final class StackWords {
  /** How far below its stack an overflow can leave the stack pointer and still be recognised. */
  private static final int MAX_OVERSHOOT = 1 << 20;

  private final Target target;
  private final Memory memory;

  StackWords(Target target) {
    this.target = target;
    this.memory = target.memory();
  }

  /** The word at an address, or 0 if it cannot be read. */
  long word(long address) {
    try {
      return memory.i64(address);
    } catch (MemoryFault e) {
      return 0;
    }
  }

  boolean isReadable(long start, long end) {
    return start < end && memory.readUpTo(start, (int) (end - start)).size() == end - start;
  }

  /** The upper end of the stack that {@code sp} points into; {@code sp} itself if there is none. */
  long end(long sp) {
    Optional<Mapping> holder = target.addressSpace().mappingAt(sp);
    if (holder.isPresent() && holder.get().writable()) {
      return holder.get().end();
    }
    for (Mapping mapping : target.addressSpace().mappings()) {
      if (mapping.writable() && sp > 0 && mapping.start() > sp) {
        return mapping.start() - sp < MAX_OVERSHOOT ? mapping.end() : sp;
      }
    }
    return sp;
  }
}
