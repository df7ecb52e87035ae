package dev.pydx.python;

import static dev.pydx.python.layout.Field.CODE_BYTECODE;
import static dev.pydx.python.layout.Field.CODE_BYTECODE_COPIES;
import static dev.pydx.python.layout.Field.COPIES_COUNT;
import static dev.pydx.python.layout.Field.COPIES_ENTRIES;
import static dev.pydx.python.layout.Field.FRAME_BYTECODE_INDEX;
import static dev.pydx.python.layout.Field.FRAME_CODE;
import static dev.pydx.python.layout.Field.FRAME_INSTRUCTION;
import static dev.pydx.python.layout.Field.FRAME_LAST_INDEX;
import static dev.pydx.python.layout.Field.FRAME_OWNER;
import static dev.pydx.python.layout.Field.FRAME_PREVIOUS;
import static dev.pydx.python.layout.Field.OWNER_FIRST_SHIM;
import static dev.pydx.python.layout.Field.OWNER_GENERATOR;
import static dev.pydx.python.layout.Field.OWNER_LAST_SHIM;
import static dev.pydx.python.layout.Field.STACK_REF_TAGS;

import dev.pydx.python.layout.Layout;
import dev.pydx.python.object.ObjectReader;
import dev.pydx.python.object.Structs;
import dev.pydx.target.MemoryFault;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads single frames. It keeps the code objects that it meets, so it serves one snapshot. */
final class Frames {
  /** A frame that runs {@code code}, at the instruction with a byte offset. */
  record Frame(long address, Code code, long offset) {}

  private final ObjectReader objects;
  private final Structs structs;
  private final Layout layout;
  private final LineTable lineTable;
  private final long tags;
  private final Map<Long, Code> codes = new HashMap<>();
  private @Nullable Code last;

  Frames(ObjectReader objects, LineTable lineTable) {
    this.objects = objects;
    this.structs = objects.structs();
    this.layout = structs.layout();
    this.lineTable = lineTable;
    this.tags = layout.getOrZero(STACK_REF_TAGS);
  }

  Frame read(long frame) {
    long address = structs.word(frame, FRAME_CODE) & ~tags;
    Code code = last != null && last.address == address ? last : codes.get(address);
    if (code == null) {
      code = new Code(objects, lineTable, address);
      codes.put(address, code);
    }
    last = code;
    return new Frame(frame, code, offset(frame, address));
  }

  long previous(long frame) {
    return structs.word(frame, FRAME_PREVIOUS);
  }

  /** Whether it is the mark that the evaluation loop leaves on the C stack, from 3.12. */
  boolean isShim(long frame) {
    int owner = structs.u8(frame, FRAME_OWNER);
    return owner >= layout.get(OWNER_FIRST_SHIM) && owner <= layout.get(OWNER_LAST_SHIM);
  }

  boolean isGenerator(long frame) {
    return structs.u8(frame, FRAME_OWNER) == layout.get(OWNER_GENERATOR);
  }

  /**
   * As {@code _PyFrame_IsIncomplete}: the interpreter shows no frame that is still being set up.
   */
  boolean isIncomplete(Frame frame) {
    return frame.offset < frame.code.firstTraceable && !isGenerator(frame.address);
  }

  private long offset(long frame, long code) {
    if (layout.has(FRAME_LAST_INDEX)) {
      long index = structs.i32(frame, FRAME_LAST_INDEX);
      // With its new table, 3.10 began to count instructions, not bytes.
      return lineTable == LineTable.RANGES ? index * LineTable.CODE_UNIT : index;
    }
    return structs.word(frame, FRAME_INSTRUCTION) - bytecode(frame, code);
  }

  /** In a free-threaded build from 3.14, each thread runs its own copy of the bytecode. */
  private long bytecode(long frame, long code) {
    int index = layout.has(FRAME_BYTECODE_INDEX) ? structs.i32(frame, FRAME_BYTECODE_INDEX) : 0;
    if (index == 0) {
      return structs.at(code, CODE_BYTECODE);
    }
    long copies = structs.word(code, CODE_BYTECODE_COPIES);
    if (index < 0 || index >= structs.word(copies, COPIES_COUNT)) {
      throw new MemoryFault(frame);
    }
    return structs.element(structs.at(copies, COPIES_ENTRIES), index);
  }
}
