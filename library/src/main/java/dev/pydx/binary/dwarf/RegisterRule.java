package dev.pydx.binary.dwarf;

import dev.pydx.binary.Bytes;

/**
 * Where the caller's value of a register is (DWARF 5, section 6.4.1).
 *
 * @param operand an offset from the CFA, or a register number, as the kind needs
 */
public record RegisterRule(Kind kind, long operand, Bytes expression) {
  static final RegisterRule UNSPECIFIED = of(Kind.UNSPECIFIED, 0);

  public enum Kind {
    /** The table is silent, so the calling convention decides. */
    UNSPECIFIED,
    UNDEFINED,
    SAME_VALUE,
    AT_OFFSET,
    IS_OFFSET,
    IN_REGISTER,
    AT_EXPRESSION,
    IS_EXPRESSION
  }

  static RegisterRule of(Kind kind, long operand) {
    return new RegisterRule(kind, operand, Bytes.EMPTY);
  }
}
