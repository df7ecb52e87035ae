package dev.pydx.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** The entries of docs/findings.md, which the build puts in the jar. Each is a level-3 section. */
final class Manual {
  private static final String ENTRY = "### ";

  private final Map<String, String> entries = new LinkedHashMap<>();

  Manual() {
    try (InputStream in = Objects.requireNonNull(Manual.class.getResourceAsStream("findings.md"))) {
      for (String section : new String(in.readAllBytes(), UTF_8).split("(?m)^(?=#+ )", -1)) {
        if (section.startsWith(ENTRY)) {
          int end = section.indexOf('\n');
          entries.put(section.substring(ENTRY.length(), end), section.substring(end).strip());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Each kind, with the line that opens its entry. */
  String index() {
    StringBuilder index = new StringBuilder();
    entries.forEach((kind, text) ->
        index.append(String.format("%-21s %s\n", kind, text.lines().findFirst().orElse(""))));
    return index.toString();
  }

  String entry(String kind) {
    String text = entries.get(kind);
    if (text == null) {
      throw new Failure(Failure.USAGE, "there is no kind '" + kind + "'; pydx explain lists them");
    }
    return kind + "\n\n" + text + "\n";
  }
}
