package dev.pydx.python;

import dev.pydx.binary.Bytes;
import dev.pydx.python.layout.Field;
import dev.pydx.python.layout.Layout;
import dev.pydx.python.object.ObjectReader;
import dev.pydx.python.object.Structs;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The instructions of a code object and the blocks that they form, from 3.6. */
final class Bytecode {
  /**
   * What may be a {@code with} block.
   *
   * @param start the offset of the instruction that enters it
   * @param depth that of the value stack inside it
   */
  record Block(int start, int depth) {}

  private static final int MAX_SIZE = 1 << 20;
  private static final int MAX_NAMES = 2000;
  private static final int MAX_NESTING = 100;

  private final ObjectReader objects;
  private final Structs structs;
  private final Layout layout;
  private final LineTable format;
  private final long code;
  private @Nullable List<String> names;
  private @Nullable Bytes instructions;
  private @Nullable ExceptionTable handlers;
  private long lastOffset = Long.MIN_VALUE;
  private List<Block> lastBlocks = List.of();

  Bytecode(ObjectReader objects, LineTable format, long code) {
    this.objects = objects;
    this.structs = objects.structs();
    this.layout = structs.layout();
    this.format = format;
    this.code = code;
  }

  List<String> names() {
    if (names == null) {
      List<String> read = new ArrayList<>();
      long tuple = structs.word(code, Field.CODE_NAMES);
      for (long i = 0, count = Math.min(objects.length(tuple), MAX_NAMES); i < count; i++) {
        read.add(objects.strings().text(objects.item(tuple, i), Code.MAX_NAME));
      }
      names = read;
    }
    return names;
  }

  /** The variable that an instruction means by cell 0: before 3.11 cells are counted apart. */
  long firstCell() {
    return structs.has(Field.CODE_SLOT_NAMES)
        ? 0
        : objects.length(structs.word(code, Field.CODE_VARIABLES));
  }

  /** Through 3.10: the offset of the {@code SETUP_WITH} that has a handler, or -1. */
  int withHandledAt(int handler) {
    // With its new line table, 3.10 began to count instructions, not bytes.
    int unit = format == LineTable.RANGES ? LineTable.CODE_UNIT : 1;
    Bytes all = instructions();
    for (int at = 0; at + 1 < all.size(); at += LineTable.CODE_UNIT) {
      if (all.u8(at) == layout.get(Field.OPCODE_SETUP_WITH)
          && at + LineTable.CODE_UNIT + argument(at) * unit == handler * unit) {
        return at;
      }
    }
    return -1;
  }

  /**
   * From 3.11: the blocks around an instruction, innermost first. The handler of each is itself
   * covered by the next; one with a deeper stack than any before serves only that handler.
   */
  List<Block> blocksAround(long offset) {
    if (offset == lastOffset) {
      return lastBlocks;
    }
    if (handlers == null) {
      long table = structs.word(code, Field.CODE_EXCEPTION_TABLE);
      handlers = new ExceptionTable(objects.strings().bytes(table, MAX_SIZE));
    }
    List<Block> blocks = new ArrayList<>();
    int live = Integer.MAX_VALUE;
    ExceptionTable.Entry entry = handlers.covering(offset);
    for (int i = 0; entry != null && i < MAX_NESTING; i++) {
      if (entry.depth() <= live && entry.keepsOffset() && isWith(handlers, entry)) {
        blocks.add(new Block(handlers.startOf(entry) - LineTable.CODE_UNIT, entry.depth()));
      }
      live = Math.min(live, entry.depth());
      entry = handlers.covering(entry.target());
    }
    lastOffset = offset;
    lastBlocks = blocks;
    return blocks;
  }

  /** The handler of a {@code with} saves the exception, and then calls {@code __exit__}. */
  private boolean isWith(ExceptionTable table, ExceptionTable.Entry entry) {
    ExceptionTable.Entry cleanup = table.covering(entry.target());
    return cleanup != null && cleanup.keepsOffset() && cleanup.depth() == entry.depth() + 2;
  }

  int argument(int at) {
    Bytes all = instructions();
    boolean extended =
        at > 0 && all.u8(at - LineTable.CODE_UNIT) == layout.get(Field.OPCODE_EXTENDED_ARGUMENT);
    return all.u8(at + 1) | (extended ? all.u8(at - 1) << Byte.SIZE : 0);
  }

  Bytes instructions() {
    if (instructions == null && structs.has(Field.CODE_BYTECODE)) {
      long size = structs.word(code, Field.OBJECT_LENGTH) * LineTable.CODE_UNIT;
      long start = structs.at(code, Field.CODE_BYTECODE);
      instructions = structs.memory().read(start, Math.clamp(size, 0, MAX_SIZE));
    } else if (instructions == null) {
      instructions = objects.strings().bytes(structs.word(code, Field.CODE_INSTRUCTIONS), MAX_SIZE);
    }
    return instructions;
  }
}
