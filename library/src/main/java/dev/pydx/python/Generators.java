package dev.pydx.python;

import static dev.pydx.python.layout.Field.BYTES_DATA;
import static dev.pydx.python.layout.Field.CODE_INSTRUCTIONS;
import static dev.pydx.python.layout.Field.FRAME_INSTRUCTION;
import static dev.pydx.python.layout.Field.FRAME_LAST_INDEX;
import static dev.pydx.python.layout.Field.FRAME_LOCALS;
import static dev.pydx.python.layout.Field.FRAME_STACK_BASE;
import static dev.pydx.python.layout.Field.FRAME_STACK_DEPTH;
import static dev.pydx.python.layout.Field.FRAME_STACK_INDEX;
import static dev.pydx.python.layout.Field.FRAME_STACK_POINTER;
import static dev.pydx.python.layout.Field.FRAME_STATE;
import static dev.pydx.python.layout.Field.GENERATOR_FRAME;
import static dev.pydx.python.layout.Field.GENERATOR_FRAME_OBJECT;
import static dev.pydx.python.layout.Field.GENERATOR_RUNNING;
import static dev.pydx.python.layout.Field.GENERATOR_STATE;
import static dev.pydx.python.layout.Field.OPCODE_YIELD_FROM;
import static dev.pydx.python.layout.Field.STACK_REF_TAGS;
import static dev.pydx.python.layout.Field.STATE_CREATED;
import static dev.pydx.python.layout.Field.STATE_DELEGATING;
import static dev.pydx.python.layout.Field.STATE_EXECUTING;

import dev.pydx.python.Frames.Frame;
import dev.pydx.python.layout.Layout;
import dev.pydx.python.object.Structs;
import dev.pydx.python.object.Types;
import dev.pydx.target.MemoryFault;

/**
 * Reads coroutines, generators and async generators, which share a struct (Objects/genobject.c).
 */
final class Generators {
  enum State {
    UNSTARTED,
    SUSPENDED,
    RUNNING,
    FINISHED
  }

  /** In 3.11 and 3.12, the least argument of a RESUME that follows a delegating yield. */
  private static final int AFTER_YIELD_FROM = 2;

  /** {@code anext} with a default wraps {@code asend}, which wraps the generator. */
  private static final int MAX_WRAPPERS = 2;

  private final TaskScope scope;
  private final Structs structs;
  private final Layout layout;
  private final Types types;
  private final long none;
  private final long coroutineType;
  private final long generatorType;
  private final long asyncGeneratorType;

  Generators(TaskScope scope) {
    this.scope = scope;
    this.structs = scope.structs();
    this.layout = structs.layout();
    this.types = scope.objects().types();
    this.none = scope.none();
    this.coroutineType = scope.global("types", "CoroutineType");
    this.generatorType = scope.global("types", "GeneratorType");
    this.asyncGeneratorType = scope.global("types", "AsyncGeneratorType");
  }

  /**
   * The generator that an awaitable is or drives, or 0. The interpreter's wrappers ({@code
   * __await__}, {@code asend}, {@code athrow}, {@code anext}) all hold it as their first member.
   */
  long behind(long awaitable) {
    long object = awaitable;
    for (int depth = 0; depth <= MAX_WRAPPERS; depth++) {
      try {
        long type = types.of(object);
        if (type == coroutineType || type == generatorType || type == asyncGeneratorType) {
          return object;
        } else if ((types.flags(type) & Types.HEAP_TYPE) != 0 || scope.memberCount(type) == 0) {
          return 0;
        }
        object = scope.member(object, 0);
      } catch (MemoryFault e) {
        if (depth == 0) {
          throw e;
        }
        return 0;
      }
    }
    return 0;
  }

  long frame(long generator) {
    return layout.has(GENERATOR_FRAME)
        ? structs.at(generator, GENERATOR_FRAME)
        : structs.word(generator, GENERATOR_FRAME_OBJECT);
  }

  State state(long generator) {
    long frame = frame(generator);
    if (frame == 0) {
      return State.FINISHED;
    } else if (layout.has(GENERATOR_RUNNING)) {
      if (structs.u8(generator, GENERATOR_RUNNING) != 0) {
        return State.RUNNING;
      } else if (structs.word(frame, FRAME_STACK_POINTER) == 0) {
        return State.FINISHED;
      }
      return structs.i32(frame, FRAME_LAST_INDEX) < 0 ? State.UNSTARTED : State.SUSPENDED;
    }
    int state = rawState(generator);
    int executing = layout.get(STATE_EXECUTING);
    if (state >= executing) {
      return state == executing ? State.RUNNING : State.FINISHED;
    }
    return state == layout.get(STATE_CREATED) ? State.UNSTARTED : State.SUSPENDED;
  }

  private int rawState(long generator) {
    return (byte)
        (layout.has(GENERATOR_STATE)
            ? structs.u8(generator, GENERATOR_STATE)
            : structs.u8(frame(generator), FRAME_STATE));
  }

  /** As {@code _PyGen_yf}: what a suspended generator awaits or yields from, or 0. */
  long delegate(long generator, Frame frame) {
    if (!delegates(generator, frame)) {
      return 0;
    }
    long tags = layout.getOrZero(STACK_REF_TAGS);
    long top = stackTop(frame.address());
    long slot = structs.element(top, -1);

    // Above it may lie the None that is about to be sent, or from 3.15 an index.
    boolean above =
        (slot & ~tags) == 0 || (slot & ~tags) == none || (tags != 0 && (slot & tags) == tags);
    return (above ? structs.element(top, -2) : slot) & ~tags;
  }

  private boolean delegates(long generator, Frame frame) {
    if (layout.has(STATE_DELEGATING)) {
      return rawState(generator) >= layout.get(STATE_DELEGATING);
    } else if (layout.has(OPCODE_YIELD_FROM)) {
      long code = structs.at(structs.word(frame.code().address, CODE_INSTRUCTIONS), BYTES_DATA);
      long next = code + frame.offset() + LineTable.CODE_UNIT;
      return structs.memory().read(next, 1).u8(0) == layout.get(OPCODE_YIELD_FROM);
    }
    long resume = structs.word(frame.address(), FRAME_INSTRUCTION) + LineTable.CODE_UNIT;
    return structs.memory().read(resume + 1, 1).u8(0) >= AFTER_YIELD_FROM;
  }

  private long stackTop(long frame) {
    if (layout.has(FRAME_STACK_POINTER)) {
      return structs.word(frame, FRAME_STACK_POINTER);
    }
    boolean inline = layout.has(FRAME_STACK_INDEX);
    long base = inline ? structs.at(frame, FRAME_LOCALS) : structs.word(frame, FRAME_STACK_BASE);
    long count = structs.i32(frame, inline ? FRAME_STACK_INDEX : FRAME_STACK_DEPTH);
    if (count <= 0) {
      throw new MemoryFault(frame);
    }
    return base + count * Structs.WORD;
  }
}
