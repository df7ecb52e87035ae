package dev.pydx.code.loop;

import com.github.icedland.iced.x86.ConditionCode;

/** The status flags of rflags, and the conditions that are made of them. */
final class Flags {
  static final long CARRY = 0x1;
  static final long PARITY = 0x4;
  static final long ZERO = 0x40;
  static final long SIGN = 0x80;
  static final long OVERFLOW = 0x800;
  static final long ALL = CARRY | PARITY | ZERO | SIGN | OVERFLOW;

  private Flags() {}

  /** The zero, sign and parity flags of a result. */
  static long of(long result, int size) {
    return ((result & Word.mask(size)) == 0 ? ZERO : 0)
        | (negative(result, size) ? SIGN : 0)
        | ((Long.bitCount(result & 0xff) & 1) == 0 ? PARITY : 0);
  }

  static boolean negative(long value, int size) {
    return (value >>> (size * Byte.SIZE - 1) & 1) != 0;
  }

  /** Makes the flags in {@code known} those of {@code bits}, and all others unknown. */
  static void set(Machine machine, long bits, long known) {
    machine.set(Machine.FLAGS, Word.partly(bits, known));
  }

  /** Replaces the flags in {@code which} by those of {@code values}, and keeps the others. */
  static void update(Machine machine, long which, Word values) {
    Word old = machine.get(Machine.FLAGS);
    set(
        machine,
        (old.bits() & ~which) | (values.bits() & which),
        (old.known() & ~which) | (values.known() & which));
  }

  /** Whether a condition holds: 1, 0, or either. */
  static Word test(Machine machine, int condition) {
    Word flags = machine.get(Machine.FLAGS);
    // Each condition has an odd number, and its negation the next.
    int plain = (condition - 1) | 1;
    long needed =
        switch (plain) {
          case ConditionCode.O -> OVERFLOW;
          case ConditionCode.B -> CARRY;
          case ConditionCode.E -> ZERO;
          case ConditionCode.BE -> CARRY | ZERO;
          case ConditionCode.S -> SIGN;
          case ConditionCode.P -> PARITY;
          case ConditionCode.L -> SIGN | OVERFLOW;
          default -> SIGN | OVERFLOW | ZERO;
        };
    if ((flags.known() & needed) != needed) {
      return Word.partly(0, ~1L);
    }
    long set = flags.bits() & needed;
    boolean holds =
        plain >= ConditionCode.L
            ? (set & ZERO) != 0 || Long.bitCount(set & (SIGN | OVERFLOW)) == 1
            : set != 0;
    return Word.of(holds == (plain == condition) ? 1 : 0);
  }
}
