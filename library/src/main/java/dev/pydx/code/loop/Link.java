package dev.pydx.code.loop;

import org.jspecify.annotations.Nullable;

/**
 * A load of a pointer. A walk along a list is a run of loads, each at the same offset from what the
 * one before it gave.
 *
 * @param hops the length of the run that this load ends
 */
record Link(long address, long value, long offset, int hops) {
  private static final int LARGEST_NODE = 1 << 16;

  /** A load through a pointer that came from {@code base}. */
  static Link after(@Nullable Link base, long address, long value) {
    long offset = base == null ? 0 : address - base.value;
    if (base == null || offset < -LARGEST_NODE || offset > LARGEST_NODE) {
      return new Link(address, value, 0, 0);
    }
    return new Link(address, value, offset, offset == base.offset ? base.hops + 1 : 1);
  }

  /** Whether a value points at a node of a list that is being walked. */
  static boolean isCursor(Word word) {
    return word.link() != null && word.link().hops > 2;
  }
}
