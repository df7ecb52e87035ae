package dev.pydx.python.sync;

import dev.pydx.python.layout.Field;
import dev.pydx.python.object.Dicts;
import dev.pydx.python.object.ObjectReader;
import dev.pydx.python.object.Structs;
import dev.pydx.python.object.Types;
import dev.pydx.target.MemoryFault;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A bounded, breadth-first search from named objects through their attributes and items. */
final class Search {
  /** How an object is reached from the one before it. */
  enum Step {
    ROOT,
    /** A root that is known only by its class. */
    SELF,
    ATTRIBUTE,
    KEY,
    INDEX,
    CLASS
  }

  /**
   * A way to an object.
   *
   * @param key the address of the attribute's name or of the key, or the index
   * @param label the name of a root
   */
  record Path(long object, @Nullable Path parent, Step step, long key, String label, int depth) {
    static Path root(long object, String label) {
      return new Path(object, null, Step.ROOT, 0, label, 0);
    }

    static Path self(long object, String type) {
      return new Path(object, null, Step.SELF, 0, type, 0);
    }

    private Path then(long next, Step how, long by) {
      return new Path(next, this, how, by, "", depth + 1);
    }
  }

  private static final int MAX_ITEMS = 128;
  private static final int MAX_NAME = 60;

  /** All the searches of a snapshot may visit this many objects, and some more for each. */
  private static final int BUDGET = 3000;

  private static final int BUDGET_EACH = 100;

  private final ObjectReader objects;
  private final Structs structs;
  private final Types types;
  private int budget = BUDGET;

  Search(ObjectReader objects) {
    this.objects = objects;
    this.structs = objects.structs();
    this.types = objects.types();
  }

  /** The shortest way, of at most {@code depth} steps and among {@code limit} objects. */
  Optional<Path> find(List<Path> roots, int depth, int limit, Predicate<Path> wanted) {
    budget += BUDGET_EACH;
    List<Path> queue = new ArrayList<>(roots);
    Set<Long> seen = new HashSet<>();
    int allowed = queue.size() + Math.min(limit, budget);
    int expanded = 0;
    for (int i = 0; i < queue.size(); i++) {
      if (wanted.test(queue.get(i))) {
        return Optional.of(queue.get(i));
      }
      while (i == queue.size() - 1 && expanded <= i && queue.size() < allowed) {
        Path next = queue.get(expanded++);
        if (next.depth < depth && seen.add(next.object)) {
          expand(next, queue);
        }
      }
      budget -= i >= roots.size() && budget > 0 ? 1 : 0;
    }
    return Optional.empty();
  }

  private void expand(Path path, List<Path> into) {
    long object = path.object;
    try {
      if (types.is(object, Types.TYPE)) {
        if ((types.flags(object) & Types.HEAP_TYPE) != 0) {
          long dict = structs.word(object, Field.TYPE_DICT);
          add(path, Step.ATTRIBUTE, objects.dicts().items(dict, MAX_ITEMS), into);
        }
      } else if (types.is(object, Types.DICT)) {
        add(path, Step.KEY, objects.dicts().items(object, MAX_ITEMS), into);
      } else if (types.is(object, Types.LIST) || types.is(object, Types.TUPLE)) {
        for (long i = 0, count = Math.min(objects.length(object), MAX_ITEMS); i < count; i++) {
          into.add(path.then(objects.item(object, i), Step.INDEX, i));
        }
      } else {
        add(path, Step.ATTRIBUTE, objects.dicts().attributes(object, MAX_ITEMS), into);
        if (path.depth == 0) {
          into.add(path.then(types.of(object), Step.CLASS, 0));
        }
      }
    } catch (MemoryFault e) {
      // The search goes on without what this object holds.
    }
  }

  private static void add(Path path, Step step, List<Dicts.Item> items, List<Path> into) {
    for (Dicts.Item item : items) {
      into.add(path.then(item.value(), step, item.key()));
    }
  }

  /** A way as an expression, such as {@code bank.accounts['ann'].lock}. */
  String spell(Path path) {
    Path parent = path.parent;
    if (parent == null) {
      return path.label;
    }
    return switch (path.step) {
      case ROOT, SELF, CLASS -> types.name(path.object).orElse("?");
      case ATTRIBUTE -> spell(parent) + "." + objects.strings().text(path.key, MAX_NAME);
      case INDEX -> spell(parent) + "[" + path.key + "]";
      case KEY -> spell(parent) + "[" + key(path.key) + "]";
    };
  }

  /** A key may be a user's data, so only one that could be a name in the source is shown. */
  private String key(long key) {
    if (objects.strings().isText(key)) {
      String text = objects.strings().text(key, MAX_NAME);
      boolean plain = text.length() < MAX_NAME / 2;
      for (int i = 0; i < text.length(); i++) {
        plain &= Character.isLetter(text.charAt(i)) || text.charAt(i) == '_';
      }
      return plain ? "'" + text + "'" : "...";
    }
    return "...";
  }
}
