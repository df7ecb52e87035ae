package dev.pydx.python.object;

import static dev.pydx.python.layout.Field.DICT_KEYS;
import static dev.pydx.python.layout.Field.DICT_MASK;
import static dev.pydx.python.layout.Field.DICT_TABLE;
import static dev.pydx.python.layout.Field.DICT_VALUES;
import static dev.pydx.python.layout.Field.ENTRY_KEY;
import static dev.pydx.python.layout.Field.ENTRY_SIZE;
import static dev.pydx.python.layout.Field.FLAG_INLINE_VALUES;
import static dev.pydx.python.layout.Field.FLAG_MANAGED_DICT;
import static dev.pydx.python.layout.Field.INSTANCE_DICT;
import static dev.pydx.python.layout.Field.INSTANCE_VALUES;
import static dev.pydx.python.layout.Field.KEYS_COUNT;
import static dev.pydx.python.layout.Field.KEYS_INDICES;
import static dev.pydx.python.layout.Field.KEYS_KIND;
import static dev.pydx.python.layout.Field.KEYS_KIND_GENERAL;
import static dev.pydx.python.layout.Field.KEYS_LOG2_INDEX_BYTES;
import static dev.pydx.python.layout.Field.KEYS_SIZE;
import static dev.pydx.python.layout.Field.STRING_ENTRY_KEY;
import static dev.pydx.python.layout.Field.STRING_ENTRY_SIZE;
import static dev.pydx.python.layout.Field.TYPE_BASIC_SIZE;
import static dev.pydx.python.layout.Field.TYPE_DICT_OFFSET;
import static dev.pydx.python.layout.Field.TYPE_SHARED_KEYS;
import static dev.pydx.python.layout.Field.VALUES_CAPACITY;
import static dev.pydx.python.layout.Field.VALUES_ITEMS;
import static dev.pydx.python.layout.Field.VALUES_VALID;

import dev.pydx.python.layout.Layout;
import dev.pydx.target.MemoryFault;
import java.util.ArrayList;
import java.util.List;

/** Reads dicts and the attributes of instances (Objects/dictobject.c). */
public final class Dicts {
  /** The addresses of a key and its value. */
  public record Item(long key, long value) {}

  /** The most slots of one table that are looked at. */
  private static final int MAX_SLOTS = 1 << 17;

  /**
   * An array of entries.
   *
   * @param keys the address of the first entry's key; its value, if the entry has one, is next
   * @param values the array of a split table's values, or 0
   */
  private record Table(long keys, int stride, long count, long values) {}

  private static final Table EMPTY = new Table(0, 0, 0, 0);

  private final Structs structs;
  private final Layout layout;
  private final Types types;
  private final Strings strings;

  Dicts(Structs structs, Types types, Strings strings) {
    this.structs = structs;
    this.layout = structs.layout();
    this.types = types;
    this.strings = strings;
  }

  /** The first {@code limit} items of a dict. */
  public List<Item> items(long dict, int limit) {
    return itemsOf(tableOf(dict), limit);
  }

  /** The first {@code limit} of an instance's or a module's own attributes. */
  public List<Item> attributes(long object, int limit) {
    return itemsOf(attributesOf(object), limit);
  }

  private List<Item> itemsOf(Table table, int limit) {
    List<Item> items = new ArrayList<>();
    for (int i = 0; i < Math.min(table.count, MAX_SLOTS) && items.size() < limit; i++) {
      long value = value(table, i);
      if (value != 0) {
        items.add(new Item(key(table, i), value));
      }
    }
    return items;
  }

  /** The value that a dict has for a string, or 0. */
  public long get(long dict, String key) {
    return find(tableOf(dict), key);
  }

  /** The value of an instance's or a module's own attribute, or 0. */
  public long attribute(long object, String name) {
    return find(attributesOf(object), name);
  }

  private long find(Table table, String key) {
    for (int i = 0; i < Math.min(table.count, MAX_SLOTS); i++) {
      long value = value(table, i);
      if (value != 0 && strings.matches(key(table, i), key)) {
        return value;
      }
    }
    return 0;
  }

  private long key(Table table, long index) {
    return structs.memory().i64(table.keys + index * table.stride);
  }

  private long value(Table table, long index) {
    return table.values == 0
        ? structs.element(table.keys + index * table.stride, 1)
        : structs.element(table.values, index);
  }

  private Table tableOf(long dict) {
    types.require(dict, Types.DICT);
    if (layout.has(DICT_TABLE)) {
      long keys = structs.at(structs.word(dict, DICT_TABLE), ENTRY_KEY);
      return new Table(keys, layout.get(ENTRY_SIZE), structs.word(dict, DICT_MASK) + 1, 0);
    }
    return tableOf(structs.word(dict, DICT_KEYS), structs.word(dict, DICT_VALUES));
  }

  private Table tableOf(long keys, long values) {
    long entries = structs.at(keys, KEYS_INDICES) + indexBytes(keys);
    boolean general =
        !layout.has(KEYS_KIND) || structs.u8(keys, KEYS_KIND) == layout.get(KEYS_KIND_GENERAL);
    long count = structs.word(keys, KEYS_COUNT);
    if (values != 0 && layout.has(VALUES_CAPACITY)) {
      count = Math.min(count, structs.u8(values, VALUES_CAPACITY));
    }
    return new Table(
        structs.at(entries, general ? ENTRY_KEY : STRING_ENTRY_KEY),
        layout.get(general ? ENTRY_SIZE : STRING_ENTRY_SIZE),
        count,
        values == 0 ? 0 : structs.at(values, VALUES_ITEMS));
  }

  private long indexBytes(long keys) {
    if (layout.has(KEYS_LOG2_INDEX_BYTES)) {
      return 1L << structs.u8(keys, KEYS_LOG2_INDEX_BYTES);
    }
    long size = structs.word(keys, KEYS_SIZE);
    if (Long.bitCount(size) != 1) {
      throw new MemoryFault(keys);
    }
    return size * (size <= 0xff ? Byte.BYTES : size <= 0xffff ? Short.BYTES : Integer.BYTES);
  }

  private Table attributesOf(long object) {
    long type = types.of(object);
    long flags = types.flags(type);
    long dict;
    if ((flags & layout.getOrZero(FLAG_MANAGED_DICT)) != 0) {
      long values = valuesWithoutDict(object, type, flags);
      if (values != 0) {
        return tableOf(structs.word(type, TYPE_SHARED_KEYS), values);
      }
      dict = structs.word(object, INSTANCE_DICT);
    } else {
      long offset = structs.word(type, TYPE_DICT_OFFSET);
      dict = offset > 0 ? structs.memory().i64(object + offset) : 0;
    }
    return dict == 0 ? EMPTY : tableOf(dict);
  }

  /** From 3.11 an instance has only the values, and shares its type's keys, until it needs more. */
  private long valuesWithoutDict(long object, long type, long flags) {
    if (layout.has(INSTANCE_VALUES)) {
      return structs.word(object, INSTANCE_VALUES);
    }
    if (layout.has(FLAG_INLINE_VALUES)) {
      long values = object + structs.word(type, TYPE_BASIC_SIZE);
      boolean inline = (flags & layout.get(FLAG_INLINE_VALUES)) != 0;
      return inline && structs.u8(values, VALUES_VALID) != 0 ? values : 0;
    }
    // 3.12 keeps the address of the values, less one, in the dict's place.
    long tagged = structs.word(object, INSTANCE_DICT);
    return (tagged & 1) != 0 ? tagged + 1 : 0;
  }
}
