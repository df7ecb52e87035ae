package dev.pydx.python;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a reading of tasks had to leave out, and how often. */
final class TaskNotes {
  private static final int MAX_NOTES = 20;

  private final Map<String, Integer> counts = new LinkedHashMap<>();

  void add(String note) {
    if (counts.size() < MAX_NOTES || counts.containsKey(note)) {
      counts.merge(note, 1, Integer::sum);
    }
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    counts.forEach((note, count) -> lines.add(count == 1 ? note : note + " (" + count + " times)"));
    return lines;
  }
}
