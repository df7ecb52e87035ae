package dev.pydx.binary.dwarf;

/** The kinds of entry that hold or name code (DWARF 5, section 7.5.3). */
final class Tag {
  /** The entry that ends a list of children. */
  static final int END = 0;

  static final int CLASS = 0x02;
  static final int LEXICAL_BLOCK = 0x0b;
  static final int STRUCTURE = 0x13;
  static final int UNION = 0x17;
  static final int INLINED_SUBROUTINE = 0x1d;
  static final int MODULE = 0x1e;
  static final int CATCH_BLOCK = 0x25;
  static final int SUBPROGRAM = 0x2e;
  static final int TRY_BLOCK = 0x32;
  static final int NAMESPACE = 0x39;

  private Tag() {}
}
