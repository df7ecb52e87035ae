package dev.pydx.python;

import static dev.pydx.python.layout.Field.INTERPRETER_TASKS;
import static dev.pydx.python.layout.Field.OBJECT_TYPE;
import static dev.pydx.python.layout.Field.TASK_LINK_NEXT;
import static dev.pydx.python.layout.Field.TASK_LINK_PREVIOUS;
import static dev.pydx.python.layout.Field.THREAD_TASKS;
import static dev.pydx.python.layout.Field.WEAK_REFERENT;

import dev.pydx.python.object.ObjectReader;
import dev.pydx.python.object.Sets;
import dev.pydx.python.object.Structs;
import dev.pydx.target.Memory;
import dev.pydx.target.MemoryFault;
import dev.pydx.target.WalkEnd;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds tasks where {@code asyncio.all_tasks} does, for all loops at once. */
final class TaskRegistry {
  private static final String MODULE = "asyncio.tasks";

  /** How many words a patch release may have moved the head of a ring. */
  private static final int MAX_SHIFT = 8;

  private final TaskScope scope;
  private final ObjectReader objects;
  private final Structs structs;
  private final List<Long> tasks = new ArrayList<>();

  TaskRegistry(TaskScope scope) {
    this.scope = scope;
    this.objects = scope.objects();
    this.structs = objects.structs();
  }

  /** Their addresses. Some may be done, and one may come twice. */
  List<Long> tasks() {
    long weak = scope.global(MODULE, "_scheduled_tasks");
    weak = weak != 0 ? weak : scope.global(MODULE, "_all_tasks");
    if (weak == 0) {
      return tasks;
    }
    try {
      addSets(weak, scope.global(MODULE, "_eager_tasks"));
    } catch (MemoryFault e) {
      scope.notes().add("asyncio's set of tasks is left out: " + e.getMessage());
    }
    long type = scope.global("_asyncio", "Task");
    if (structs.has(THREAD_TASKS) && type != 0) {
      Chain threads = Chain.ofThreads(structs, scope.interpreter());
      if (threads.end() != WalkEnd.COMPLETE) {
        scope.notes().add("tasks may be missing, since not all thread states can be read");
      }
      for (long thread : threads.nodes().reversed()) {
        addList(structs.at(thread, THREAD_TASKS), type);
      }
      addList(structs.at(scope.interpreter(), INTERPRETER_TASKS), type);
    }
    if (tasks.size() > TaskScope.MAX_TASKS) {
      scope.notes().add("only the first " + TaskScope.MAX_TASKS + " tasks are read");
      tasks.subList(TaskScope.MAX_TASKS, tasks.size()).clear();
    }
    return tasks;
  }

  private void addSets(long weak, long eager) {
    long none = scope.none();
    for (long reference : Sets.members(structs, objects.dicts().attribute(weak, "data"))) {
      long task = structs.memory().wordOrZero(structs.at(reference, WEAK_REFERENT));
      if (task != none) {
        tasks.add(task);
      }
    }
    if (eager != 0) {
      tasks.addAll(Sets.members(structs, eager));
    }
  }

  /** From 3.14, C tasks are in a ring for each thread, and one for threads that have ended. */
  private void addList(long expected, long type) {
    Set<Long> seen = new HashSet<>();
    long offset = 0;
    try {
      long head = headNear(expected);
      long link = structs.word(head, TASK_LINK_NEXT);
      for (; link != head; link = structs.word(link, TASK_LINK_NEXT)) {
        offset = offset != 0 ? offset : offsetOfLink(link, type);
        if (!seen.add(link) || !objects.types().derives(objects.types().of(link - offset), type)) {
          throw new MemoryFault(link);
        }
        tasks.add(link - offset);
        if (tasks.size() > TaskScope.MAX_TASKS) {
          return;
        }
      }
    } catch (MemoryFault e) {
      scope.notes().add("a list of tasks cannot be read beyond " + seen.size() + " of them");
    }
  }

  /** A ring that is being changed may be whole in one direction only. */
  private long headNear(long expected) {
    Memory memory = structs.memory();
    for (int step = 0; step <= 2 * MAX_SHIFT; step++) {
      long head = expected + (step % 2 == 0 ? -step / 2 : step / 2 + 1) * (long) Structs.WORD;
      long next = structs.word(head, TASK_LINK_NEXT);
      long previous = structs.word(head, TASK_LINK_PREVIOUS);
      if (memory.wordOrZero(structs.at(next, TASK_LINK_PREVIOUS)) == head
          || memory.wordOrZero(structs.at(previous, TASK_LINK_NEXT)) == head) {
        return head;
      }
    }
    throw new MemoryFault(expected);
  }

  /** No header says where the link is in a task, so look for the head of a task before it. */
  private long offsetOfLink(long link, long type) {
    for (int index = scope.memberCount(type) - 1; index >= 0; index--) {
      long offset = structs.at(0, OBJECT_TYPE) + (index + 1L) * Structs.WORD;
      long found = structs.memory().wordOrZero(structs.at(link - offset, OBJECT_TYPE));
      if (objects.types().derives(found, type)) {
        return offset;
      }
    }
    throw new MemoryFault(link);
  }
}
