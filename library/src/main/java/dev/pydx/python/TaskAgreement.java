package dev.pydx.python;

import dev.pydx.python.PythonTask.Awaits;
import dev.pydx.target.WalkEnd;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What two readings of a moving process both show. Either may join pieces of different moments, but
 * hardly both in the same way. An event loop that keeps waking from {@code epoll_wait} needs this,
 * since a pause would fail that call.
 */
final class TaskAgreement {
  private TaskAgreement() {}

  static TaskList of(TaskList earlier, TaskList later) {
    Map<Long, PythonTask> before = new HashMap<>();
    earlier.tasks().forEach(task -> before.put(task.address(), task));
    List<PythonTask> agreed = new ArrayList<>();
    int changed = 0;
    for (PythonTask task : later.tasks()) {
      PythonTask old = before.get(task.address());
      PythonTask common = old == null || !old.name().equals(task.name()) ? null : common(old, task);
      if (common != null) {
        agreed.add(common);
      }
      changed += task.equals(common) ? 0 : 1;
    }
    List<String> skipped = new ArrayList<>(later.skipped());
    skipped.retainAll(earlier.skipped());
    skipped.add(
        "the process ran while its tasks were read, so only what two readings agree on is shown; "
            + changed
            + " of "
            + later.tasks().size()
            + " had changed");
    return new TaskList(agreed, skipped);
  }

  private static PythonTask common(PythonTask old, PythonTask task) {
    int count = task.frames().size();
    int shared = 0;
    while (shared < Math.min(count, old.frames().size())
        && samePlace(fromOutside(old, shared), fromOutside(task, shared))) {
      shared++;
    }
    boolean still = shared == count && shared == old.frames().size() && old.end() == task.end();
    return new PythonTask(
        task.kind(),
        task.address(),
        task.interpreterId(),
        task.name(),
        task.state(),
        old.ident() == task.ident() ? task.ident() : 0,
        still && old.awaits().equals(task.awaits()) ? task.awaits() : Awaits.NOTHING,
        still ? task.frames() : task.frames().subList(count - shared, count),
        still ? task.end() : WalkEnd.UNREADABLE);
  }

  private static PythonFrame fromOutside(PythonTask task, int index) {
    return task.frames().get(task.frames().size() - 1 - index);
  }

  private static boolean samePlace(PythonFrame one, PythonFrame other) {
    return one.line() == other.line()
        && one.function().equals(other.function())
        && one.file().equals(other.file());
  }
}
