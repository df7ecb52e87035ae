package dev.pydx.binary.dwarf;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.Cursor;
import dev.pydx.binary.FormatException;

/** A unit's line program (DWARF 5, section 6.2). It is run only as far as a question needs. */
final class LineProgram {
  private static final int EXTENDED = 0;
  private static final int COPY = 1;
  private static final int ADVANCE_PC = 2;
  private static final int ADVANCE_LINE = 3;
  private static final int SET_FILE = 4;
  private static final int CONST_ADD_PC = 8;
  private static final int FIXED_ADVANCE_PC = 9;
  private static final int END_SEQUENCE = 1;
  private static final int SET_ADDRESS = 2;
  private static final int DEFINE_FILE = 3;
  private static final int LAST_OPCODE = 255;

  private final Cursor in;
  private final Form form;
  private final int instructionLength;
  private final int lineBase;
  private final int lineRange;
  private final int opcodeBase;
  private final byte[] operandCounts;
  private final SourceFiles files;
  private final LineRows rows = new LineRows();

  LineProgram(Unit unit, long offset) {
    Bytes whole = unit.section("line");
    Cursor header = new Cursor(whole, offset);
    InitialLength length = InitialLength.read(header, whole);
    Bytes section = whole.slice(0, length.end());
    this.in = new Cursor(section, header.position());
    int version = in.u16();
    if (version < 2 || version > 5) {
      throw new FormatException("a line program of DWARF version " + version);
    }
    this.form = new Form(version, unit.form().addressSize(), length.offsetSize());
    // The sizes of an address and of a segment selector.
    in.skip(version >= 5 ? 2 : 0);
    long headerLength = length.readOffset(in);
    long headerStart = in.position();
    this.instructionLength = in.u8();
    // The operations in a VLIW instruction, and whether rows are statements by default.
    in.skip(version >= 4 ? 2 : 1);
    this.lineBase = (byte) in.u8();
    this.lineRange = in.u8();
    this.opcodeBase = in.u8();
    if (lineRange == 0) {
      throw new FormatException("a line program has no line range");
    }
    this.operandCounts = in.take(opcodeBase - 1L).toArray();
    this.files = new SourceFiles(unit, section, form, in);
    in.seek(headerStart);
    in.skip(headerLength);
  }

  SourceFiles files() {
    return files;
  }

  /** The rows so far, which include the sequence with this address if there is one. */
  LineRows rowsFor(long address) {
    boolean found = rows.find(address) != LineRows.NONE;
    try {
      while (!found && in.hasRemaining()) {
        found = runSequence(address);
      }
    } catch (FormatException e) {
      in.seek(Long.MAX_VALUE);
      throw e;
    }
    return rows;
  }

  /** Returns whether the sequence covers {@code wanted}. */
  private boolean runSequence(long wanted) {
    long start = 0;
    long address = 0;
    int file = 1;
    int line = 1;
    while (true) {
      int opcode = in.u8();
      if (opcode >= opcodeBase) {
        address += addressAdvance(opcode);
        line += lineBase + (opcode - opcodeBase) % lineRange;
        rows.add(address, file, line);
        continue;
      }
      switch (opcode) {
        case COPY -> rows.add(address, file, line);
        case ADVANCE_PC -> address += in.uleb() * instructionLength;
        case ADVANCE_LINE -> line += (int) in.sleb();
        case SET_FILE -> file = (int) in.uleb();
        case CONST_ADD_PC -> address += addressAdvance(LAST_OPCODE);
        case FIXED_ADVANCE_PC -> address += in.u16();
        case EXTENDED -> {
          long length = in.uleb();
          long operands = in.position();
          int extended = in.u8();
          if (extended == SET_ADDRESS) {
            address = form.address(in);
            start = start == 0 ? address : start;
          } else if (extended == DEFINE_FILE && form.version() < 5) {
            files.define(form, in);
          }
          in.seek(operands);
          in.skip(length);
          if (extended == END_SEQUENCE) {
            // The linker moves code that it discards to address 0, or to -1.
            rows.endSequence(address, start > 0);
            return start > 0 && start <= wanted && wanted < address;
          }
        }
        default -> skipOperands(opcode);
      }
    }
  }

  private long addressAdvance(int specialOpcode) {
    return (long) ((specialOpcode - opcodeBase) / lineRange) * instructionLength;
  }

  private void skipOperands(int opcode) {
    for (int count = operandCounts[opcode - 1]; count > 0; count--) {
      in.uleb();
    }
  }
}
