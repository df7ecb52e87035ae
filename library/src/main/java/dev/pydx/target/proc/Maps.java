package dev.pydx.target.proc;

import dev.pydx.target.Mapping;
import java.util.ArrayList;
import java.util.List;

/** Parses /proc/PID/maps, whose lines are "START-END PERMISSIONS OFFSET DEVICE INODE PATH". */
final class Maps {
  private static final String DELETED = " (deleted)";

  private Maps() {}

  static List<Mapping> parse(String text) {
    List<Mapping> mappings = new ArrayList<>();
    for (String line : text.split("\n")) {
      if (line.isEmpty()) {
        continue;
      }
      Mapping mapping = mapping(line);
      // The file is read in pieces, so a range that changes meanwhile can show twice.
      while (!mappings.isEmpty()
          && Long.compareUnsigned(mappings.getLast().end(), mapping.start()) > 0) {
        mappings.removeLast();
      }
      mappings.add(mapping);
    }
    return mappings;
  }

  private static Mapping mapping(String line) {
    String[] fields = line.split(" ", 6);
    int dash = fields[0].indexOf('-');
    String path = fields.length > 5 ? fields[5].stripLeading().replace("\\012", "\n") : "";
    boolean deleted = path.endsWith(DELETED);
    return new Mapping(
        Long.parseUnsignedLong(fields[0].substring(0, dash), 16),
        Long.parseUnsignedLong(fields[0].substring(dash + 1), 16),
        fields[1].charAt(0) == 'r',
        fields[1].charAt(1) == 'w',
        fields[1].charAt(2) == 'x',
        deleted ? path.substring(0, path.length() - DELETED.length()) : path,
        Long.parseUnsignedLong(fields[2], 16),
        deleted);
  }
}
