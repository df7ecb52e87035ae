package dev.pydx.python.object;

import static dev.pydx.python.layout.Field.SET_ENTRY_HASH;
import static dev.pydx.python.layout.Field.SET_ENTRY_KEY;
import static dev.pydx.python.layout.Field.SET_ENTRY_SIZE;
import static dev.pydx.python.layout.Field.SET_MASK;
import static dev.pydx.python.layout.Field.SET_TABLE;

import dev.pydx.target.MemoryFault;
import java.util.ArrayList;
import java.util.List;

/** Reads the sets of Python 3 (Objects/setobject.c). */
public final class Sets {
  private static final long MAX_SLOTS = 1 << 24;
  private static final long REMOVED = -1;

  private Sets() {}

  /** All members, in the order of their addresses, which is the quickest to read them in. */
  public static List<Long> members(Structs structs, long set) {
    long slots = structs.word(set, SET_MASK) + 1;
    if (Long.bitCount(slots) != 1 || slots < 0 || slots > MAX_SLOTS) {
      throw new MemoryFault(set);
    }
    List<Long> members = new ArrayList<>();
    long entry = structs.word(set, SET_TABLE);
    for (long i = 0; i < slots; i++, entry += structs.layout().get(SET_ENTRY_SIZE)) {
      long key = structs.word(entry, SET_ENTRY_KEY);
      if (key != 0 && structs.word(entry, SET_ENTRY_HASH) != REMOVED) {
        members.add(key);
      }
    }
    members.sort(null);
    return members;
  }
}
