package dev.pydx.render;

import dev.pydx.report.Report;
import dev.pydx.report.Subject;
import dev.pydx.report.ThreadStack;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Groups the processes whose text would differ only in ids and addresses. */
final class AlikeProcesses {
  private static final int NAMED = 64;

  private AlikeProcesses() {}

  /** In the order of the first of each group. */
  static Collection<List<Subject>> of(Report report) {
    List<Subject> all = new ArrayList<>(report.others());
    all.addFirst(report.subject());
    Map<List<String>, List<Subject>> groups = new LinkedHashMap<>();
    for (Subject subject : all) {
      groups.computeIfAbsent(likeness(subject), key -> new ArrayList<>()).add(subject);
    }
    return groups.values();
  }

  static String names(List<Subject> processes) {
    List<String> names = processes.stream().limit(NAMED).map(it -> it.target().label()).toList();
    int more = processes.size() - names.size();
    return String.join(", ", names) + (more > 0 ? " and " + more + " more" : "");
  }

  private static List<String> likeness(Subject subject) {
    StackText stacks = new StackText(subject.runtimes());
    List<String> parts = new ArrayList<>();
    for (ThreadStack thread : subject.threads()) {
      String wait = thread.waitsFor().map(it -> it.kind() + " " + it.name()).orElse("");
      parts.add(
          List.of(thread.crashed(), thread.gil(), wait, stacks.lines(thread.frames()), thread.end())
              .toString());
    }
    parts.sort(null);
    parts.add(subject.target().signal() + " " + subject.runtimes());
    Lines tasks = new Lines();
    subject.tasks().ifPresent(new TaskText(tasks, stacks)::add);
    parts.add(tasks.toString());
    return parts;
  }
}
