package dev.pydx.python;

import static dev.pydx.python.layout.Field.GC_HEAD_NEXT;
import static dev.pydx.python.layout.Field.GC_HEAD_REFS;
import static dev.pydx.python.layout.Field.GC_HEAD_SIZE;
import static dev.pydx.python.layout.Field.GC_REFS_SHIFT;
import static dev.pydx.python.layout.Field.OBJECT_GC_BITS;
import static dev.pydx.python.layout.Field.OBJECT_REFCOUNT;
import static dev.pydx.python.layout.Field.OBJECT_REFCOUNT_SIZE;
import static dev.pydx.python.layout.Field.OBJECT_SHARED_REFCOUNT;
import static dev.pydx.python.layout.Field.OBJECT_SHARED_SHIFT;
import static dev.pydx.python.layout.Field.OBJECT_TRACKED_MASK;
import static dev.pydx.python.layout.Field.TYPE_DEALLOCATOR;

import dev.pydx.python.ObjectHeader.Tracking;
import dev.pydx.python.layout.Layout;
import dev.pydx.python.object.ObjectReader;
import dev.pydx.python.object.Structs;
import dev.pydx.python.object.Types;
import dev.pydx.target.MemoryFault;
import java.util.Optional;

/** Reads the header of an object at an address that may hold anything. */
final class ObjectHeaders {
  /** Too many decrefs leave a count a little below zero; a free list leaves a pointer there. */
  private static final long MIN_REFCOUNT = -1000;

  private static final long MAX_REFCOUNT = 1L << 33;

  /** {@code _PyGC_REFS_UNTRACKED}, through 3.7. */
  private static final long REFS_UNTRACKED = -2;

  private ObjectHeaders() {}

  static Optional<ObjectHeader> read(ObjectReader objects, long address) {
    Structs structs = objects.structs();
    Types types = objects.types();
    try {
      long type = types.of(address);
      long refcount = refcount(structs, address);
      if (address % Structs.WORD != 0
          || refcount < MIN_REFCOUNT
          || refcount > MAX_REFCOUNT
          || !types.isType(type)) {
        return Optional.empty();
      }
      long deallocator = structs.word(type, TYPE_DEALLOCATOR);
      Tracking tracking = tracking(objects, address, type);
      return Optional.of(
          new ObjectHeader(address, refcount, type, types.name(type), deallocator, tracking));
    } catch (MemoryFault e) {
      return Optional.empty();
    }
  }

  private static long refcount(Structs structs, long object) {
    Layout layout = structs.layout();
    long count =
        layout.get(OBJECT_REFCOUNT_SIZE) == Long.BYTES
            ? structs.word(object, OBJECT_REFCOUNT)
            : Integer.toUnsignedLong(structs.i32(object, OBJECT_REFCOUNT));
    if (layout.has(OBJECT_SHARED_REFCOUNT)) {
      long shared = structs.word(object, OBJECT_SHARED_REFCOUNT) >> layout.get(OBJECT_SHARED_SHIFT);
      // Deferred counting adds a huge constant, whose low 32 bits are all ones or all zeros.
      count += shared > MAX_REFCOUNT ? (int) shared : shared;
    }
    return count;
  }

  private static Tracking tracking(ObjectReader objects, long object, long type) {
    Structs structs = objects.structs();
    Layout layout = structs.layout();
    Types types = objects.types();
    boolean staticType =
        types.is(object, Types.TYPE) && (types.flags(object) & Types.HEAP_TYPE) == 0;
    if ((types.flags(type) & Types.HAVE_GC) == 0 || staticType) {
      return Tracking.NOT_COLLECTABLE;
    }
    boolean tracked;
    if (layout.has(OBJECT_GC_BITS)) {
      tracked = (structs.u8(object, OBJECT_GC_BITS) & layout.get(OBJECT_TRACKED_MASK)) != 0;
    } else {
      long head = object - layout.get(GC_HEAD_SIZE);
      tracked =
          layout.has(GC_HEAD_REFS)
              ? (structs.word(head, GC_HEAD_REFS) >> layout.get(GC_REFS_SHIFT)) != REFS_UNTRACKED
              : structs.word(head, GC_HEAD_NEXT) != 0;
    }
    return tracked ? Tracking.TRACKED : Tracking.UNTRACKED;
  }
}
