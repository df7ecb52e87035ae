package dev.pydx.report;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The cycles among a report's tasks. */
public final class AwaitCycles {
  private AwaitCycles() {}

  /** One ring for each cycle number: every task awaits the next, and the last one the first. */
  public static List<List<TaskStack>> of(List<TaskStack> tasks) {
    Map<Long, TaskStack> members = new HashMap<>();
    Map<Integer, TaskStack> firsts = new LinkedHashMap<>();
    for (TaskStack task : tasks) {
      if (task.cycle() > 0) {
        members.put(task.address(), task);
        firsts.putIfAbsent(task.cycle(), task);
      }
    }
    List<List<TaskStack>> rings = new ArrayList<>();
    for (TaskStack first : firsts.values()) {
      List<TaskStack> path = new ArrayList<>();
      Map<Long, Integer> places = new HashMap<>();
      TaskStack task = first;
      while (places.putIfAbsent(task.address(), path.size()) == null) {
        path.add(task);
        task = next(task, members);
      }
      rings.add(path.subList(places.getOrDefault(task.address(), 0), path.size()));
    }
    return rings;
  }

  private static TaskStack next(TaskStack task, Map<Long, TaskStack> members) {
    for (TaskStack.Awaited awaited : task.awaits()) {
      TaskStack next = members.get(awaited.address());
      if (next != null && next.cycle() == task.cycle()) {
        return next;
      }
    }
    throw new IllegalArgumentException("a task in a cycle awaits no other member of it");
  }
}
