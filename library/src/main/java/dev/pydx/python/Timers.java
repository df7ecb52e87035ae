package dev.pydx.python;

import dev.pydx.python.object.ObjectReader;
import dev.pydx.python.object.Types;
import dev.pydx.target.MemoryFault;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Tells whether a timer of an event loop is set to wake or cancel a task. */
final class Timers {
  /** A class's slots are laid out in the order of their names; these are {@code Handle}'s first. */
  private static final int ARGUMENTS = 0;

  private static final int CALLBACK = 1;

  /** The member that holds {@code self}, in a bound method and in a built-in one alike. */
  private static final int SELF = 1;

  private static final int MAX_ARGUMENTS = 16;

  private final TaskScope scope;
  private final ObjectReader objects;
  private final Map<Long, Optional<Set<Long>>> byLoop = new HashMap<>();

  Timers(TaskScope scope) {
    this.scope = scope;
    this.objects = scope.objects();
  }

  /** Empty if the loop keeps its timers elsewhere, as uvloop does. */
  Optional<Boolean> concern(long address, Futures.Task task) {
    return byLoop
        .computeIfAbsent(task.loop(), this::held)
        .map(held -> held.contains(address) || held.contains(task.waiter()));
  }

  /** The objects that the loop's timers will act on. */
  private Optional<Set<Long>> held(long loop) {
    try {
      long handles = objects.dicts().attribute(loop, "_scheduled");
      long count = objects.length(handles);
      long none = scope.none();
      long methodType = scope.global("types", "MethodType");
      long builtinType = scope.global("types", "BuiltinMethodType");
      Set<Long> held = new HashSet<>();
      for (int i = 0; i < Math.min(count, TaskScope.MAX_TASKS); i++) {
        long handle = objects.item(handles, i);
        long arguments = scope.member(handle, ARGUMENTS);
        long callback = scope.member(handle, CALLBACK);

        // A timer that was cancelled has dropped both.
        if (arguments != none) {
          for (int j = 0; j < Math.min(objects.length(arguments), MAX_ARGUMENTS); j++) {
            held.add(objects.item(arguments, j));
          }
          long type = objects.types().of(callback);
          if (type == methodType || type == builtinType) {
            addOwner(scope.member(callback, SELF), held);
          }
        }
      }
      return Optional.of(held);
    } catch (MemoryFault e) {
      return Optional.empty();
    }
  }

  /** It is a task, or a scope such as {@code asyncio.Timeout} that holds one. */
  private void addOwner(long self, Set<Long> held) {
    if (self == 0 || !held.add(self)) {
      return;
    }
    long type = objects.types().of(self);
    if ((objects.types().flags(type) & Types.HEAP_TYPE) != 0) {
      held.add(objects.dicts().attribute(self, "_task"));
      held.add(objects.dicts().attribute(self, "_host_task"));
      for (int slot = 0; slot < scope.memberCount(type); slot++) {
        held.add(scope.member(self, slot));
      }
    }
  }
}
