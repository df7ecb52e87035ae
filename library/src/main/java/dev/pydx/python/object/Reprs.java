package dev.pydx.python.object;

import static dev.pydx.python.layout.Field.DICT_USED;
import static dev.pydx.python.layout.Field.FLOAT_VALUE;
import static dev.pydx.python.layout.Field.INTERPRETER_BUILTINS;
import static dev.pydx.python.layout.Field.OBJECT_LENGTH;
import static dev.pydx.python.layout.Field.SET_ENTRY_HASH;
import static dev.pydx.python.layout.Field.SET_ENTRY_KEY;
import static dev.pydx.python.layout.Field.SET_ENTRY_SIZE;
import static dev.pydx.python.layout.Field.SET_MASK;
import static dev.pydx.python.layout.Field.SET_TABLE;
import static dev.pydx.python.layout.Field.SET_USED;
import static dev.pydx.python.layout.Field.STRING_LENGTH;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.pydx.target.MemoryFault;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Describes objects as {@code repr} would, in a few hundred characters. Anything but the plain
 * built-in types is {@code <Type at 0x...>}, since its own repr is code.
 */
public final class Reprs {
  /** Once a repr is this long, the containers that are still open end with "...". */
  private static final int ENOUGH = 160;

  private static final int MAX_ITEMS = ENOUGH / 3 + 1;
  private static final int MAX_DEPTH = 4;
  private static final int MAX_TEXT = 100;
  private static final int MAX_INT_BITS = 512;
  private static final int MAX_SET_SLOTS = 4096;
  private static final int MAX_BUILTINS = 1000;

  private final ObjectReader objects;
  private final Structs structs;
  private final Types types;
  private final long interpreter;
  private final Map<Long, String> typeNames = new HashMap<>();

  public Reprs(ObjectReader objects, long interpreter) {
    this.objects = objects;
    this.structs = objects.structs();
    this.types = objects.types();
    this.interpreter = interpreter;
  }

  public String of(long object) {
    StringBuilder out = new StringBuilder();
    append(object, new ArrayList<>(), out);
    return out.toString();
  }

  /** The name of an object's type, or "?". */
  public String typeName(long object) {
    long type = types.of(object);
    String name = typeNames.get(type);
    if (name == null) {
      name = types.name(type).orElseGet(() -> nameAmongBuiltins(type));
      typeNames.put(type, name);
    }
    return name;
  }

  /** A core lacks the names of static types, but the {@code builtins} module has the usual ones. */
  private String nameAmongBuiltins(long type) {
    long builtins = structs.word(interpreter, INTERPRETER_BUILTINS);
    for (Dicts.Item item : objects.dicts().items(builtins, MAX_BUILTINS)) {
      if (item.value() == type && !objects.strings().matches(item.key(), "_")) {
        return objects.strings().text(item.key(), MAX_TEXT);
      }
    }
    long none = objects.dicts().get(builtins, "None");
    return none != 0 && types.of(none) == type ? "NoneType" : "?";
  }

  /** {@code open} holds the containers that this object is inside. */
  private void append(long object, List<Long> open, StringBuilder out) {
    int start = out.length();
    int depth = open.size();
    try {
      if (!types.isType(types.of(object))) {
        throw new MemoryFault(object);
      }
      describe(object, open, out);
    } catch (MemoryFault e) {
      open.subList(depth, open.size()).clear();
      out.setLength(start);
      out.append(object == 0 ? "<NULL>" : placeholder("unreadable", object));
    }
  }

  private void describe(long object, List<Long> open, StringBuilder out) {
    long type = types.of(object);
    String name = typeName(object);
    boolean builtIn = (types.flags(type) & Types.HEAP_TYPE) == 0;
    boolean plain = types.isPlain(type);
    if (builtIn && name.equals("NoneType")) {
      out.append("None");
    } else if (builtIn && name.equals("bool")) {
      out.append(objects.numbers().value(object).signum() == 0 ? "False" : "True");
    } else if (builtIn && name.equals("float")) {
      out.append(Literals.ofFloat(Double.longBitsToDouble(structs.word(object, FLOAT_VALUE))));
    } else if (builtIn && (name.equals("set") || name.equals("frozenset"))) {
      appendSet(object, name, open, out);
    } else if (plain && objects.numbers().isInteger(object)) {
      out.append(integer(object));
    } else if (plain && (types.is(object, Types.UNICODE) || types.is(object, Types.BYTES))) {
      out.append(string(object));
    } else if (plain && (types.is(object, Types.LIST) || types.is(object, Types.TUPLE))) {
      appendSequence(object, open, out);
    } else if (plain && types.is(object, Types.DICT)) {
      List<Dicts.Item> items = objects.dicts().items(object, MAX_ITEMS);
      out.append('{');
      appendItems(object, items, structs.word(object, DICT_USED), open, out);
      out.append('}');
    } else {
      out.append(placeholder(name.equals("?") ? "object" : name, object));
    }
  }

  private static String placeholder(String what, long object) {
    return "<" + what + " at 0x" + Long.toHexString(object) + ">";
  }

  private String integer(long object) {
    Numbers numbers = objects.numbers();
    long bits = numbers.bitLength(object);
    if (bits > MAX_INT_BITS) {
      return "<int of " + bits + " bits>";
    }
    boolean legacyLong = objects.strings().legacy() && !numbers.isSmall(object);
    return numbers.value(object) + (legacyLong ? "L" : "");
  }

  private String string(long object) {
    Strings strings = objects.strings();
    boolean bytes = types.is(object, Types.BYTES);
    String text =
        bytes
            ? new String(strings.bytes(object, MAX_TEXT).toArray(), ISO_8859_1)
            : strings.text(object, MAX_TEXT);
    String prefix = bytes == strings.legacy() ? "" : bytes ? "b" : "u";
    boolean cut = structs.word(object, bytes ? OBJECT_LENGTH : STRING_LENGTH) > MAX_TEXT;
    return prefix + Literals.quoted(text, bytes || strings.legacy()) + (cut ? "..." : "");
  }

  private void appendSequence(long sequence, List<Long> open, StringBuilder out) {
    long length = objects.length(sequence);
    List<Dicts.Item> items = new ArrayList<>();
    for (int i = 0; i < Math.min(length, MAX_ITEMS); i++) {
      items.add(new Dicts.Item(0, objects.item(sequence, i)));
    }
    boolean list = types.is(sequence, Types.LIST);
    out.append(list ? '[' : '(');
    appendItems(sequence, items, length, open, out);
    out.append(list ? "]" : length == 1 ? ",)" : ")");
  }

  private void appendSet(long set, String name, List<Long> open, StringBuilder out) {
    boolean legacy = objects.strings().legacy();
    long length = structs.word(set, SET_USED);
    long slots = Math.min(structs.word(set, SET_MASK) + 1, MAX_SET_SLOTS);
    List<Dicts.Item> items = new ArrayList<>();
    for (long i = 0; i < slots && items.size() < MAX_ITEMS; i++) {
      long entry = structs.word(set, SET_TABLE) + i * structs.layout().get(SET_ENTRY_SIZE);
      long key = structs.word(entry, SET_ENTRY_KEY);
      // Objects/setobject.c: a removed entry has the hash -1, or in 2.7 a special string as key.
      if (key != 0
          && structs.word(entry, SET_ENTRY_HASH) != -1
          && !(legacy && objects.strings().matches(key, "<dummy key>"))) {
        items.add(new Dicts.Item(0, key));
      }
    }
    if (length == 0 && !legacy) {
      out.append(name).append("()");
      return;
    }
    boolean bare = name.equals("set");
    out.append(legacy ? name + "([" : bare ? "{" : name + "({");
    appendItems(set, items, length, open, out);
    out.append(legacy ? "])" : bare ? "}" : "})");
  }

  /** An item whose key is 0 is a lone value. */
  private void appendItems(
      long container, List<Dicts.Item> items, long length, List<Long> open, StringBuilder out) {
    int shown = 0;
    if (open.size() < MAX_DEPTH && !open.contains(container)) {
      open.add(container);
      for (; shown < items.size() && out.length() < ENOUGH; shown++) {
        Dicts.Item item = items.get(shown);
        out.append(shown == 0 ? "" : ", ");
        if (item.key() != 0) {
          append(item.key(), open, out);
          out.append(": ");
        }
        append(item.value(), open, out);
      }
      open.removeLast();
    }
    if (shown < length) {
      out.append(shown == 0 ? "..." : ", ...");
    }
  }
}
