package dev.pydx.python;

import dev.pydx.target.FileRoot;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The source text of frames: from their files, or else from the target's linecache. */
final class SourceLines {
  static final int MAX_LINE = 1000;
  private static final int MAX_FILE = 16 << 20;

  private final FileRoot root;
  private final Linecache linecache;
  private final Map<String, Optional<SourceFile>> files = new HashMap<>();
  private final Map<String, Map<Integer, Optional<String>>> lines = new HashMap<>();

  SourceLines(FileRoot root, Linecache linecache) {
    this.root = root;
    this.linecache = linecache;
  }

  Optional<String> lineOf(PythonFrame frame) {
    Map<Integer, Optional<String>> known = lines.get(frame.file());
    if (known == null) {
      known = new HashMap<>();
      lines.put(frame.file(), known);
      files.put(frame.file(), open(frame.file()));
    }
    Optional<String> line = known.get(frame.line());
    if (line == null) {
      line = find(frame);
      known.put(frame.line(), line);
    }
    return line;
  }

  private Optional<String> find(PythonFrame frame) {
    if (frame.line() <= 0) {
      return Optional.empty();
    }
    Optional<SourceFile> file = files.getOrDefault(frame.file(), Optional.empty());
    Optional<String> line =
        file.isPresent() ? file.get().line(frame.line(), MAX_LINE) : linecache.lineOf(frame);
    String text = line.orElse("").strip();
    return text.isEmpty() ? Optional.empty() : Optional.of(text);
  }

  private Optional<SourceFile> open(String name) {
    Optional<Path> path =
        name.startsWith("<") && name.endsWith(">") ? Optional.empty() : root.file(name);
    if (path.isEmpty()) {
      return Optional.empty();
    }
    try (InputStream in = new FileInputStream(path.get().toFile())) {
      return Optional.of(new SourceFile(in.readNBytes(MAX_FILE)));
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
