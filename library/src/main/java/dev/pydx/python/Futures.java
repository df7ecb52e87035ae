package dev.pydx.python;

import dev.pydx.python.object.Dicts;
import dev.pydx.python.object.ObjectReader;
import dev.pydx.python.object.Types;
import dev.pydx.target.MemoryFault;
import java.util.List;

/**
 * Reads asyncio's futures and tasks, whether written in Python or in C. The C structs are private
 * to Modules/_asynciomodule.c, so the place of a task's members is found by what they hold.
 */
final class Futures {
  /** What a task holds; {@code waiter} is the future that it awaits, or 0. */
  record Task(long loop, long waiter, long coroutine, long name) {}

  /** The members of {@code FutureObj}. */
  private static final int LOOP = 0;

  private static final int FIRST_CALLBACK = 1;
  private static final int OTHER_CALLBACKS = 3;

  /** The members of {@code TaskObj}, counted from {@code task_fut_waiter}. */
  private static final int COROUTINE = 1;

  private static final int NAME = 2;
  private static final int CONTEXT = 3;

  private static final int TASKS_TRIED = 100;
  private static final int UNKNOWN = -1;

  private final TaskScope scope;
  private final ObjectReader objects;
  private final Types types;
  private final long none;
  private final long futureType;
  private final long taskType;
  private final int waiter;

  Futures(TaskScope scope, List<Long> tasks) {
    this.scope = scope;
    this.objects = scope.objects();
    this.types = objects.types();
    this.none = scope.none();
    this.futureType = scope.global("_asyncio", "Future");
    this.taskType = scope.global("_asyncio", "Task");
    this.waiter = findWaiter(tasks);
  }

  /** Looks for a name that is followed by a context. */
  private int findWaiter(List<Long> tasks) {
    long contextType = scope.global("contextvars", "Context");
    int tried = 0;
    for (int i = 0; i < tasks.size() && tried < TASKS_TRIED; i++) {
      long task = tasks.get(i);
      if (types.derives(typeOrZero(task), taskType)) {
        tried++;
        for (int at = scope.memberCount(taskType) - 1 - CONTEXT; at > OTHER_CALLBACKS; at--) {
          if (typeOrZero(scope.member(task, at + CONTEXT)) == contextType
              && isName(scope.member(task, at + NAME))) {
            return at;
          }
        }
      }
    }
    return UNKNOWN;
  }

  private long typeOrZero(long object) {
    try {
      return types.of(object);
    } catch (MemoryFault e) {
      return 0;
    }
  }

  private boolean isName(long object) {
    try {
      return objects.strings().isText(object) || objects.numbers().isInteger(object);
    } catch (MemoryFault e) {
      return false;
    }
  }

  /** Its coroutine is 0 if it has none, as when it finished eagerly. */
  Task task(long task) {
    if (!types.derives(types.of(task), taskType)) {
      Dicts dicts = objects.dicts();
      long coroutine = dicts.attribute(task, "_coro");
      if (coroutine == 0) {
        throw new MemoryFault(task);
      }
      return new Task(
          dicts.attribute(task, "_loop"),
          orZero(dicts.attribute(task, "_fut_waiter")),
          orZero(coroutine),
          dicts.attribute(task, "_name"));
    }
    if (waiter == UNKNOWN) {
      throw new MemoryFault(task);
    }
    return new Task(
        scope.member(task, LOOP),
        scope.member(task, waiter),
        orZero(scope.member(task, waiter + COROUTINE)),
        scope.member(task, waiter + NAME));
  }

  private long orZero(long object) {
    return object == none ? 0 : object;
  }

  /** From 3.12, a C task keeps only its number until its name is asked for. */
  String name(Task task) {
    if (orZero(task.name()) == 0) {
      return "Task";
    }
    return objects.numbers().isInteger(task.name())
        ? "Task-" + objects.numbers().value(task.name())
        : objects.strings().text(task.name(), TaskScope.MAX_NAME);
  }

  /** Whether a future that something waits for is done: it gives up its callbacks when it is. */
  boolean isDone(long future) {
    if (types.derives(types.of(future), futureType)) {
      long others = scope.member(future, OTHER_CALLBACKS);
      return scope.member(future, FIRST_CALLBACK) == 0
          && (others == 0 || objects.length(others) == 0);
    }
    long callbacks = objects.dicts().attribute(future, "_callbacks");
    return callbacks != 0 && types.is(callbacks, Types.LIST) && objects.length(callbacks) == 0;
  }
}
