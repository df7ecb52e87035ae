package dev.pydx.python;

import dev.pydx.python.object.Dicts;
import dev.pydx.python.object.ObjectReader;
import dev.pydx.target.MemoryFault;
import java.util.HashMap;
import java.util.Map;

/** Reads the names of threads from {@code threading._active}. */
final class ThreadNames {
  private static final int MAX_THREADS = 100_000;
  private static final int MAX_NAME = 256;

  private ThreadNames() {}

  /** The names that can be read, by ident. */
  static Map<Long, String> of(ObjectReader objects, long interpreter, PythonVersion version) {
    String attribute = version.atLeast(3, 0) ? "_name" : "_Thread__name";
    Map<Long, String> names = new HashMap<>();
    try {
      long active = objects.global(interpreter, "threading", "_active");
      if (active != 0) {
        for (Dicts.Item item : objects.dicts().items(active, MAX_THREADS)) {
          add(objects, item, attribute, names);
        }
      }
    } catch (MemoryFault e) {
      return names;
    }
    return names;
  }

  private static void add(
      ObjectReader objects, Dicts.Item thread, String attribute, Map<Long, String> names) {
    try {
      long name = objects.dicts().attribute(thread.value(), attribute);
      names.put(
          objects.numbers().value(thread.key()).longValue(),
          objects.strings().text(name, MAX_NAME));
    } catch (MemoryFault e) {
      // This thread goes without a name; the others keep theirs.
    }
  }
}
