package dev.pydx.python;

import dev.pydx.python.object.Dicts;
import dev.pydx.python.object.ObjectReader;
import dev.pydx.target.MemoryFault;
import java.util.Optional;

/** The source text that the target's {@code linecache} module holds (Lib/linecache.py). */
final class Linecache {
  private static final int MAX_ENTRIES = 100_000;

  /** An entry is (size, mtime, lines, full name), or shorter while it is still lazy. */
  private static final int LINES = 2;

  /** A key of {@code _interactive_cache} is (file, qualified name, first line) of a code object. */
  private static final int KEY_FILE = 0;

  private static final int KEY_QUALNAME = 1;
  private static final int KEY_FIRST_LINE = 2;

  private final Binding binding;
  private final ObjectReader objects;

  Linecache(Binding binding) {
    this.binding = binding;
    this.objects = binding.objects();
  }

  Optional<String> lineOf(PythonFrame frame) {
    for (long interpreter : binding.interpreters()) {
      try {
        long entry = byFile(interpreter, frame);
        entry = entry != 0 ? entry : byCode(interpreter, frame);
        if (entry != 0) {
          long line = objects.item(objects.item(entry, LINES), frame.line() - 1);
          return Optional.of(objects.strings().text(line, SourceLines.MAX_LINE));
        }
      } catch (MemoryFault e) {
        // No such line here; another interpreter may have it.
      }
    }
    return Optional.empty();
  }

  private long byFile(long interpreter, PythonFrame frame) {
    long cache = objects.global(interpreter, "linecache", "cache");
    return cache == 0 ? 0 : objects.dicts().get(cache, frame.file());
  }

  /** From 3.13, the text of {@code -c} and of what is typed at the prompt. */
  private long byCode(long interpreter, PythonFrame frame) {
    long cache = objects.global(interpreter, "linecache", "_interactive_cache");
    if (cache == 0 || frame.qualname().isEmpty()) {
      return 0;
    }
    for (Dicts.Item item : objects.dicts().items(cache, MAX_ENTRIES)) {
      long key = item.key();
      if (objects.strings().matches(objects.item(key, KEY_FILE), frame.file())
          && objects.strings().matches(objects.item(key, KEY_QUALNAME), frame.qualname().get())
          && objects.numbers().value(objects.item(key, KEY_FIRST_LINE)).intValue()
              <= frame.line()) {
        return item.value();
      }
    }
    return 0;
  }
}
