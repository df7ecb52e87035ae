package dev.pydx.python;

import dev.pydx.binary.Bytes;
import dev.pydx.python.ModuleData.Region;
import dev.pydx.python.object.Types;
import dev.pydx.target.Memory;

/**
 * {@code PyType_Type}, by which a runtime is recognised before its version and layout are known.
 * {@code PyTypeObject} has begun the same way since 2.7, but for the free-threaded header.
 */
final class TypeType {
  private static final int TYPE = 8;
  private static final int BASIC_SIZE = 32;
  private static final int ITEM_SIZE = 40;
  private static final int FLAGS = 168;
  private static final int BASE = 256;
  private static final int FREE_THREADED_EXTRA = 16;

  /** An instance of {@code type} is a {@code PyHeapTypeObject}, then {@code PyMemberDef}s. */
  private static final int MEMBER_SIZE = 40;

  private static final int MIN_HEAP_TYPE = 800;
  private static final int MAX_HEAP_TYPE = 2000;

  private TypeType() {}

  /** Its address in a module, or 0. Other metatypes have its sizes too, but have it as base. */
  static long find(Memory memory, ModuleData data, boolean freeThreaded) {
    int extra = freeThreaded ? FREE_THREADED_EXTRA : 0;
    for (Region region : data.writable()) {
      Bytes bytes = region.bytes();
      for (int at = extra; at + BASE + Long.BYTES <= bytes.size(); at += Long.BYTES) {
        if (bytes.i64(at + ITEM_SIZE) == MEMBER_SIZE
            && bytes.i64(at + BASIC_SIZE) >= MIN_HEAP_TYPE
            && bytes.i64(at + BASIC_SIZE) <= MAX_HEAP_TYPE
            && (bytes.i64(at + FLAGS) & Types.TYPE) != 0) {
          Bytes baseFlags = memory.readUpTo(bytes.i64(at + BASE) + extra + FLAGS, Long.BYTES);
          if (baseFlags.size() < Long.BYTES || (baseFlags.i64(0) & Types.TYPE) == 0) {
            return region.address() + at - extra;
          }
        }
      }
    }
    return 0;
  }

  /** The type that a runtime uses: the one it defines, or a copy that is then that one's type. */
  static long inUse(Memory memory, long typeType, boolean freeThreaded) {
    return memory.i64(typeType + TYPE + (freeThreaded ? FREE_THREADED_EXTRA : 0));
  }

  /** Starting a runtime makes the type ready, which gives it a base that it keeps for ever. */
  static boolean hasRun(Memory memory, long typeType, boolean freeThreaded) {
    return memory.i64(typeType + BASE + (freeThreaded ? FREE_THREADED_EXTRA : 0)) != 0;
  }
}
