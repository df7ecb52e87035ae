package dev.pydx.python;

import static dev.pydx.python.layout.Field.CELL_CONTENTS;
import static dev.pydx.python.layout.Field.CODE_CELL_VARIABLES;
import static dev.pydx.python.layout.Field.CODE_FLAGS;
import static dev.pydx.python.layout.Field.CODE_FREE_VARIABLES;
import static dev.pydx.python.layout.Field.CODE_SLOT_KINDS;
import static dev.pydx.python.layout.Field.CODE_SLOT_NAMES;
import static dev.pydx.python.layout.Field.CODE_VARIABLES;
import static dev.pydx.python.layout.Field.FRAME_LOCALS;
import static dev.pydx.python.layout.Field.STACK_REF_TAGS;

import dev.pydx.binary.Bytes;
import dev.pydx.python.Frames.Frame;
import dev.pydx.python.layout.Field;
import dev.pydx.python.object.ObjectReader;
import dev.pydx.python.object.Reprs;
import dev.pydx.python.object.Structs;
import dev.pydx.target.MemoryFault;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The local variables of one interpreter's frames, in one snapshot. */
final class Locals {
  private static final int MAX_VARIABLES = 1000;

  /** {@code CO_OPTIMIZED | CO_NEWLOCALS}: a module has neither. */
  private static final int FUNCTION_FLAGS = 0x3;

  /** {@code CO_FAST_CELL | CO_FAST_FREE}. */
  private static final int CELL_KINDS = 0xc0;

  private static final int INLINE_INT_SHIFT = 2;

  private record Variable(String name, boolean cell) {}

  private final ObjectReader objects;
  private final Structs structs;
  private final Reprs reprs;
  private final Map<Long, List<Variable>> variables = new HashMap<>();
  private final Map<Long, String> described = new HashMap<>();

  Locals(ObjectReader objects, long interpreter) {
    this.objects = objects;
    this.structs = objects.structs();
    this.reprs = new Reprs(objects, interpreter);
  }

  /** The variables that are bound, as far as the frame can be read. */
  Map<String, String> of(Frame frame) {
    Map<String, String> locals = new LinkedHashMap<>();
    long tags = structs.layout().getOrZero(STACK_REF_TAGS);
    try {
      long slots = structs.at(frame.address(), FRAME_LOCALS);
      int index = 0;
      for (Variable variable : variables.computeIfAbsent(frame.code().address, this::declared)) {
        long slot = structs.element(slots, index++);
        if (tags != 0 && (slot & tags) == tags) {
          locals.put(variable.name, Long.toString(slot >> INLINE_INT_SHIFT));
          continue;
        }
        long object = variable.cell ? contents(slot & ~tags) : slot & ~tags;
        if (object != 0) {
          locals.put(variable.name, described.computeIfAbsent(object, reprs::of));
        }
      }
    } catch (MemoryFault e) {
      return locals;
    }
    return locals;
  }

  /** The addresses of the objects that variables are bound to. */
  Map<String, Long> objectsOf(Frame frame) {
    Map<String, Long> bound = new LinkedHashMap<>();
    long tags = structs.layout().getOrZero(STACK_REF_TAGS);
    long slots = structs.at(frame.address(), FRAME_LOCALS);
    int index = 0;
    for (Variable variable : variables.computeIfAbsent(frame.code().address, this::declared)) {
      long slot = structs.element(slots, index++);
      long object = tags != 0 && (slot & tags) == tags ? 0 : slot & ~tags;
      object = variable.cell ? contents(object) : object;
      if (object != 0) {
        bound.put(variable.name, object);
      }
    }
    return bound;
  }

  /** The names of a frame's variables, in the order of their slots. */
  List<String> namesOf(Frame frame) {
    List<String> names = new ArrayList<>();
    for (Variable variable : variables.computeIfAbsent(frame.code().address, this::declared)) {
      names.add(variable.name);
    }
    return names;
  }

  /** An inlined comprehension can leave a plain value in the slot of a cell (PEP 709). */
  private long contents(long cell) {
    try {
      String type = cell == 0 ? "" : reprs.typeName(cell);
      return type.equals("cell") || type.equals("?") ? structs.word(cell, CELL_CONTENTS) : cell;
    } catch (MemoryFault e) {
      return cell;
    }
  }

  private List<Variable> declared(long code) {
    List<Variable> found = new ArrayList<>();
    if ((structs.i32(code, CODE_FLAGS) & FUNCTION_FLAGS) == 0) {
      return found;
    }
    if (structs.has(CODE_SLOT_NAMES)) {
      Bytes kinds = objects.strings().bytes(structs.word(code, CODE_SLOT_KINDS), MAX_VARIABLES);
      for (int i = 0; i < kinds.size(); i++) {
        found.add(new Variable(name(code, CODE_SLOT_NAMES, i), (kinds.u8(i) & CELL_KINDS) != 0));
      }
      return found;
    }
    for (Field names : List.of(CODE_VARIABLES, CODE_CELL_VARIABLES, CODE_FREE_VARIABLES)) {
      long count = objects.length(structs.word(code, names));
      for (int i = 0; i < count && found.size() < MAX_VARIABLES; i++) {
        found.add(new Variable(name(code, names, i), names != CODE_VARIABLES));
      }
    }
    return found;
  }

  private String name(long code, Field names, int index) {
    return objects.strings().text(objects.item(structs.word(code, names), index), Code.MAX_NAME);
  }
}
