package dev.pydx.python;

import static dev.pydx.python.layout.Field.INTERPRETER_BUILTINS;
import static dev.pydx.python.layout.Field.OBJECT_TYPE;
import static dev.pydx.python.layout.Field.TYPE_BASIC_SIZE;

import dev.pydx.python.object.ObjectReader;
import dev.pydx.python.object.Structs;

/** What the readers of one interpreter's tasks share, for one reading. */
record TaskScope(
    ObjectReader objects,
    Frames frames,
    long interpreter,
    long interpreterId,
    TaskStacks stacks,
    TaskNotes notes) {

  static final int MAX_TASKS = 2_000_000;
  static final int MAX_NAME = 256;
  private static final int MAX_MEMBERS = 64;

  Structs structs() {
    return objects.structs();
  }

  long global(String module, String name) {
    return objects.global(interpreter, module, name);
  }

  long none() {
    return objects.dicts().get(structs().word(interpreter, INTERPRETER_BUILTINS), "None");
  }

  /** A word of a C struct that no header describes, counted from the end of the object's head. */
  long member(long object, int index) {
    return structs().element(structs().at(object, OBJECT_TYPE), index + 1L);
  }

  /** How many such words the instances of a type have. */
  int memberCount(long type) {
    long size = structs().word(type, TYPE_BASIC_SIZE);
    return Math.clamp(
        (size - structs().layout().get(OBJECT_TYPE)) / Structs.WORD - 1, 0, MAX_MEMBERS);
  }
}
