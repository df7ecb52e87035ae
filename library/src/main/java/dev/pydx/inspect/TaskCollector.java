package dev.pydx.inspect;

import dev.pydx.python.PythonFrame;
import dev.pydx.python.PythonRuntime;
import dev.pydx.python.PythonTask;
import dev.pydx.python.PythonThread;
import dev.pydx.python.TaskList;
import dev.pydx.report.Check;
import dev.pydx.report.Frame;
import dev.pydx.report.TaskStack;
import dev.pydx.report.ThreadStack;
import dev.pydx.stack.MergedFrame;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** The tasks of a process. Making it takes a snapshot, which replaces the memory of any other. */
final class TaskCollector {
  /** "Task-9" comes before "Task-10". */
  private static final Comparator<PythonTask> ORDER =
      (one, other) -> {
        int order = one.kind().compareTo(other.kind());
        order = order != 0 ? order : Integer.compare(one.name().length(), other.name().length());
        return order != 0 ? order : one.name().compareTo(other.name());
      };

  private final PythonRuntime runtime;
  private final List<PythonTask> tasks;
  private final List<Check> gaps = new ArrayList<>();
  private final Map<Long, Integer> indices = new HashMap<>();
  private final int[] cycles;
  private final IdentityHashMap<List<PythonFrame>, List<Frame>> described = new IdentityHashMap<>();
  private List<TaskStack> stacks = List.of();

  TaskCollector(PythonRuntime runtime, boolean locals) {
    TaskList list = runtime.tasks(locals);
    this.runtime = runtime;
    this.tasks = new ArrayList<>(list.tasks());
    tasks.sort(ORDER);
    list.skipped().forEach(line -> gaps.add(Check.skipped("tasks", line)));
    for (int i = 0; i < tasks.size(); i++) {
      indices.put(tasks.get(i).address(), i);
    }
    int[][] edges = new int[tasks.size()][];
    for (int i = 0; i < edges.length; i++) {
      edges[i] = awaitedTasks(tasks.get(i));
    }
    this.cycles = StrongComponents.cycles(edges);
  }

  private int[] awaitedTasks(PythonTask task) {
    int[] found = new int[task.awaits().futures().size()];
    int count = 0;
    for (Long future : task.awaits().futures()) {
      Integer index = indices.get(future);
      if (index != null) {
        found[count++] = index;
      }
    }
    return Arrays.copyOf(found, count);
  }

  boolean hasCycle() {
    return Arrays.stream(cycles).anyMatch(cycle -> cycle > 0);
  }

  List<Check> gaps() {
    return gaps;
  }

  /** The snapshot tells which thread has which of Python's idents. */
  List<TaskStack> stacks(Snapshot snapshot) {
    if (stacks.size() < tasks.size()) {
      Map<Long, OptionalInt> threads = new HashMap<>();
      for (PythonThread thread : snapshot.readings().getFirst().state().threads()) {
        if (thread.thread().isPresent()) {
          threads.put(thread.ident(), thread.thread());
        }
      }
      stacks = new ArrayList<>(tasks.size());
      for (int i = 0; i < tasks.size(); i++) {
        PythonTask task = tasks.get(i);
        stacks.add(stack(task, threads.getOrDefault(task.ident(), OptionalInt.empty()), cycles[i]));
      }
    }
    return stacks;
  }

  private TaskStack stack(PythonTask task, OptionalInt thread, int cycle) {
    List<TaskStack.Awaited> awaits = new ArrayList<>(task.awaits().futures().size());
    for (Long future : task.awaits().futures()) {
      Integer index = indices.get(future);
      awaits.add(
          new TaskStack.Awaited(
              future, index == null ? Optional.empty() : Optional.of(tasks.get(index).name())));
    }
    return new TaskStack(
        TaskStack.Kind.valueOf(task.kind().name()),
        task.address(),
        task.name(),
        TaskStack.State.valueOf(task.state().name()),
        thread,
        awaits,
        task.awaits().via().map(via -> TaskStack.Via.valueOf(via.name())),
        task.awaits().timed(),
        cycle,
        described.computeIfAbsent(task.frames(), key -> frames(task)),
        ThreadStack.End.valueOf(task.end().name()));
  }

  private List<Frame> frames(PythonTask task) {
    List<Frame> frames = new ArrayList<>();
    for (PythonFrame frame : task.frames()) {
      frames.add(
          StackCollector.describe(new MergedFrame.Python(runtime, task.interpreterId(), frame)));
    }
    return frames;
  }
}
