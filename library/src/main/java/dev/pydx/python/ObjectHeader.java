package dev.pydx.python;

import java.util.Optional;

/**
 * What precedes an object's own fields.
 *
 * @param typeName {@code tp_name}, which a core without its binaries may lack
 * @param deallocator the address of its type's {@code tp_dealloc}
 */
public record ObjectHeader(
    long address,
    long refcount,
    long type,
    Optional<String> typeName,
    long deallocator,
    Tracking tracking) {

  /** How it stands with the garbage collector. */
  public enum Tracking {
    /** Its type has no GC support. */
    NOT_COLLECTABLE,
    TRACKED,
    UNTRACKED
  }
}
