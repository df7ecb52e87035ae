package dev.pydx.code.loop;

import org.jspecify.annotations.Nullable;

/**
 * Sixty-four bits, of which some may be unknown.
 *
 * @param bits 0 where unknown
 * @param link the load that the value came from, give or take a constant
 */
record Word(long bits, long known, @Nullable Link link) {
  static final Word UNKNOWN = new Word(0, 0, null);
  static final Word ZERO = of(0);

  static Word of(long bits) {
    return new Word(bits, -1, null);
  }

  static Word partly(long bits, long known) {
    return new Word(bits & known, known, null);
  }

  /** The bits of a value of {@code size} bytes. */
  static long mask(int size) {
    return -1L >>> (Long.SIZE - size * Byte.SIZE);
  }

  boolean isKnown() {
    return known == -1;
  }

  /** The {@code size} bytes from byte {@code at}, with zeros above them. */
  Word part(int at, int size) {
    if (size == Long.BYTES) {
      return this;
    }
    long mask = mask(size);
    return new Word((bits >>> (at * Byte.SIZE)) & mask, (known >>> (at * Byte.SIZE)) | ~mask, null);
  }

  Word withPart(int at, int size, Word part) {
    if (size == Long.BYTES) {
      return part;
    }
    int shift = at * Byte.SIZE;
    long mask = mask(size) << shift;
    return new Word(
        (bits & ~mask) | (part.bits << shift & mask),
        (known & ~mask) | (part.known << shift & mask),
        null);
  }

  Word signExtended(int size) {
    int shift = Long.SIZE - size * Byte.SIZE;
    return shift == 0 ? this : partly(bits << shift >> shift, known << shift >> shift);
  }

  Word plus(long constant) {
    return isKnown() ? new Word(bits + constant, -1, link) : UNKNOWN;
  }

  /** Whether this allows every value that the other does. */
  boolean covers(Word other) {
    return (other.known & known) == known && (other.bits & known) == bits;
  }

  /** What is known of a value that is either this or the other. */
  Word either(Word other) {
    return covers(other) ? this : partly(bits, known & other.known & ~(bits ^ other.bits));
  }
}
