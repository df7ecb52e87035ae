package dev.pydx.python.object;

import static dev.pydx.python.layout.Field.INTERPRETER_MODULES;
import static dev.pydx.python.layout.Field.LIST_ITEMS;
import static dev.pydx.python.layout.Field.OBJECT_LENGTH;
import static dev.pydx.python.layout.Field.TUPLE_ITEMS;

import dev.pydx.target.MemoryFault;

/** The readers of one runtime's objects. They keep nothing, so they serve any number of reads. */
public record ObjectReader(
    Structs structs, Types types, Strings strings, Numbers numbers, Dicts dicts) {

  /** {@code legacyWidth} is the size of a character of 2.7's {@code unicode}. */
  public static ObjectReader of(Structs structs, int legacyWidth) {
    Types types = new Types(structs);
    Strings strings = new Strings(structs, types, legacyWidth);
    return new ObjectReader(
        structs, types, strings, new Numbers(structs, types), new Dicts(structs, types, strings));
  }

  /** The length of a tuple or a list. */
  public long length(long sequence) {
    if (!types.is(sequence, Types.TUPLE)) {
      types.require(sequence, Types.LIST);
    }
    return structs.word(sequence, OBJECT_LENGTH);
  }

  /** An item of a tuple or a list. */
  public long item(long sequence, long index) {
    if (index < 0 || index >= length(sequence)) {
      throw new MemoryFault(sequence);
    }
    long items =
        types.is(sequence, Types.TUPLE)
            ? structs.at(sequence, TUPLE_ITEMS)
            : structs.word(sequence, LIST_ITEMS);
    return structs.element(items, index);
  }

  /** A global variable of a module that an interpreter has imported, or 0. */
  public long global(long interpreter, String module, String name) {
    long modules = structs.word(interpreter, INTERPRETER_MODULES);
    long found = modules == 0 ? 0 : dicts.get(modules, module);
    return found == 0 ? 0 : dicts.attribute(found, name);
  }
}
