package dev.pydx.binary.dwarf;

/** The attributes that name and place functions (DWARF 5, section 7.5.4). */
enum Attribute {
  SIBLING,
  NAME,
  STMT_LIST,
  LOW_PC,
  HIGH_PC,
  LANGUAGE,
  COMP_DIR,
  ABSTRACT_ORIGIN,
  SPECIFICATION,
  RANGES,
  CALL_FILE,
  CALL_LINE,
  LINKAGE_NAME,
  STR_OFFSETS_BASE,
  ADDR_BASE,
  RNGLISTS_BASE,
  OTHER;

  static final int COUNT = values().length;

  static Attribute of(long code) {
    return switch ((int) code) {
      case 0x01 -> SIBLING;
      case 0x03 -> NAME;
      case 0x10 -> STMT_LIST;
      case 0x11 -> LOW_PC;
      case 0x12 -> HIGH_PC;
      case 0x13 -> LANGUAGE;
      case 0x1b -> COMP_DIR;
      case 0x31 -> ABSTRACT_ORIGIN;
      case 0x47 -> SPECIFICATION;
      case 0x55 -> RANGES;
      case 0x58 -> CALL_FILE;
      case 0x59 -> CALL_LINE;
      case 0x6e, 0x2007 -> LINKAGE_NAME;
      case 0x72 -> STR_OFFSETS_BASE;
      case 0x73, 0x2133 -> ADDR_BASE;
      case 0x74 -> RNGLISTS_BASE;
      default -> OTHER;
    };
  }

  /** Where an {@link Entry} keeps this attribute's value. */
  @SuppressWarnings("EnumOrdinal")
  int slot() {
    return ordinal();
  }
}
