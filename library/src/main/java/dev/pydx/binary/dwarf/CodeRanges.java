package dev.pydx.binary.dwarf;

import dev.pydx.binary.Cursor;
import dev.pydx.binary.FormatException;

/** Reads the addresses that an entry covers (DWARF 5, section 2.17). */
final class CodeRanges {
  private static final int END_OF_LIST = 0;
  private static final int BASE_ADDRESSX = 1;
  private static final int STARTX_ENDX = 2;
  private static final int STARTX_LENGTH = 3;
  private static final int OFFSET_PAIR = 4;
  private static final int BASE_ADDRESS = 5;
  private static final int START_END = 6;
  private static final int START_LENGTH = 7;

  /** Entries can share a list, so the size of a file does not bound the work of reading them. */
  private static final int MAX_STEPS = 1 << 20;

  private final RangeIndex into;
  private int steps;

  CodeRanges(RangeIndex into) {
    this.into = into;
  }

  /** Adds each of an entry's ranges under {@code value}. */
  void add(Entry entry, long value) {
    Unit unit = entry.unit();
    if (entry.has(Attribute.RANGES)) {
      long base = unit.root().address(Attribute.LOW_PC);
      if (unit.form().version() >= 5) {
        addList(unit, new Cursor(unit.section("rnglists"), listOffset(entry)), base, value);
      } else {
        Cursor in = new Cursor(unit.section("ranges"), entry.number(Attribute.RANGES));
        addPairs(unit.form(), in, base, value);
      }
    } else if (entry.has(Attribute.LOW_PC) && entry.has(Attribute.HIGH_PC)) {
      long start = entry.address(Attribute.LOW_PC);
      long end =
          Form.isAddress(entry.form(Attribute.HIGH_PC))
              ? entry.address(Attribute.HIGH_PC)
              : start + entry.number(Attribute.HIGH_PC);
      addRange(start, end, value);
    }
  }

  private static long listOffset(Entry entry) {
    long value = entry.number(Attribute.RANGES);
    if (entry.form(Attribute.RANGES) != Form.RNGLISTX) {
      return value;
    }
    Unit unit = entry.unit();
    long base = unit.root().number(Attribute.RNGLISTS_BASE);
    long at = base + value * unit.form().offsetSize();
    return base + unit.form().offset(new Cursor(unit.section("rnglists"), at));
  }

  private void addList(Unit unit, Cursor in, long unitBase, long value) {
    Form form = unit.form();
    long base = unitBase;
    boolean discarded = false;
    for (int kind = in.u8(); kind != END_OF_LIST; kind = in.u8()) {
      step();
      switch (kind) {
        case BASE_ADDRESS, BASE_ADDRESSX -> {
          base = kind == BASE_ADDRESS ? form.address(in) : unit.addressAt(in.uleb());
          discarded = base <= 0;
        }
        case OFFSET_PAIR -> {
          long start = base + in.uleb();
          long end = base + in.uleb();
          addRange(discarded ? 0 : start, end, value);
        }
        case STARTX_ENDX -> addRange(unit.addressAt(in.uleb()), unit.addressAt(in.uleb()), value);
        case START_END -> addRange(form.address(in), form.address(in), value);
        case START_LENGTH, STARTX_LENGTH -> {
          long start = kind == START_LENGTH ? form.address(in) : unit.addressAt(in.uleb());
          addRange(start, start + in.uleb(), value);
        }
        default -> throw new FormatException("unknown kind of range " + kind);
      }
    }
  }

  private void addPairs(Form form, Cursor in, long unitBase, long value) {
    long selectsBase = -1L >>> (Long.SIZE - Byte.SIZE * form.addressSize());
    long base = unitBase;
    while (true) {
      step();
      long start = form.address(in);
      long end = form.address(in);
      if (start == 0 && end == 0) {
        return;
      } else if (start == selectsBase) {
        base = end;
      } else {
        addRange(base + start, base + end, value);
      }
    }
  }

  /** The linker moves code that it discards to address 0, where it would overlap live code. */
  private void addRange(long start, long end, long value) {
    if (start != 0) {
      into.add(start, end, value);
    }
  }

  private void step() {
    if (++steps > MAX_STEPS) {
      throw new FormatException("too many address ranges");
    }
  }
}
