package dev.pydx.python;

import dev.pydx.python.Frames.Frame;
import dev.pydx.python.PythonTask.Awaits;
import dev.pydx.python.PythonTask.State;
import dev.pydx.python.object.ObjectReader;
import dev.pydx.target.MemoryFault;
import dev.pydx.target.WalkEnd;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads one interpreter's asyncio tasks, each with its chain of awaits. */
final class AsyncioTasks {
  /** Frames, innermost first. */
  private record Stack(State state, List<Frame> frames, WalkEnd end) {}

  private final TaskScope scope;
  private final ObjectReader objects;
  private final Generators generators;
  private final Map<Long, List<Frame>> running = new HashMap<>();
  private final Map<Long, Long> loopThreads = new HashMap<>();

  AsyncioTasks(TaskScope scope, FrameWalker walker) {
    this.scope = scope;
    this.objects = scope.objects();
    this.generators = new Generators(scope);
    for (long thread : Chain.ofThreads(scope.structs(), scope.interpreter()).nodes()) {
      List<Frame> frames = walker.walk(thread).frames();
      for (int i = 0; i < frames.size(); i++) {
        running.put(frames.get(i).address(), frames.subList(0, i + 1));
      }
    }
  }

  List<PythonTask> read(List<Long> registered) {
    Futures futures = new Futures(scope, registered);
    AwaitedFutures awaited = new AwaitedFutures(scope, futures, new HashSet<>(registered));
    List<PythonTask> tasks = new ArrayList<>();
    for (long address : registered) {
      try {
        Futures.Task task = futures.task(address);
        Stack stack = task.coroutine() == 0 ? null : stackOf(task);
        if (stack != null) {
          boolean waits = stack.state == State.SUSPENDED && task.waiter() != 0;
          tasks.add(
              new PythonTask(
                  PythonTask.Kind.ASYNCIO,
                  address,
                  scope.interpreterId(),
                  futures.name(task),
                  stack.state,
                  loopThreads.computeIfAbsent(task.loop(), this::threadOf),
                  waits ? awaited.of(address, task, stack.frames) : Awaits.NOTHING,
                  scope.stacks().describe(stack.frames),
                  stack.end));
        }
      } catch (MemoryFault e) {
        scope.notes().add("a task is left out, since it does not read as one of asyncio's");
      }
    }
    return tasks;
  }

  /** Null if the task is done. */
  private @Nullable Stack stackOf(Futures.Task task) {
    long generator = generators.behind(task.coroutine());
    if (generator == 0) {
      if (task.waiter() == 0) {
        return null;
      }
      noteOpaque(task.coroutine());
      return new Stack(State.SUSPENDED, List.of(), WalkEnd.UNREADABLE);
    }
    long frame = generators.frame(generator);
    List<Frame> onThread = running.get(frame);
    if (onThread != null) {
      return new Stack(State.RUNNING, onThread, WalkEnd.COMPLETE);
    }
    return switch (generators.state(generator)) {
      case FINISHED -> null;
      case UNSTARTED -> alone(State.UNSTARTED, frame, WalkEnd.COMPLETE);
      // It is just being entered or left, or it runs in a greenlet that is suspended.
      case RUNNING -> alone(State.RUNNING, frame, WalkEnd.UNREADABLE);
      case SUSPENDED -> follow(generator, task.waiter());
    };
  }

  private Stack alone(State state, long frame, WalkEnd end) {
    return new Stack(state, List.of(scope.frames().read(frame)), end);
  }

  private Stack follow(long outermost, long waiter) {
    List<Frame> frames = new ArrayList<>();
    WalkEnd end = WalkEnd.COMPLETE;
    try {
      // Brent's method: a walk in a cycle comes back to where it was at the last power of two.
      long mark = 0;
      for (long generator = outermost; generator != 0; ) {
        if (generator == mark || frames.size() == FrameChain.MAX_FRAMES) {
          end = generator == mark ? WalkEnd.CYCLE : WalkEnd.LIMIT;
          break;
        }
        mark = Integer.bitCount(frames.size()) <= 1 ? generator : mark;
        if (generators.state(generator) != Generators.State.SUSPENDED) {
          throw new MemoryFault(generator);
        }
        Frame frame = scope.frames().read(generators.frame(generator));
        frames.add(frame);
        long delegate = generators.delegate(generator, frame);
        generator = delegate == 0 ? 0 : generators.behind(delegate);
        if (delegate != 0 && generator == 0 && !isIteratorOf(waiter, delegate)) {
          noteOpaque(delegate);
          end = WalkEnd.UNREADABLE;
        }
      }
    } catch (MemoryFault e) {
      scope.notes().add("a chain of awaits cannot be read to its end");
      end = WalkEnd.UNREADABLE;
    }
    return new Stack(State.SUSPENDED, frames.reversed(), end);
  }

  /** A C future is awaited through an iterator that holds it. The task lets go of it first. */
  private boolean isIteratorOf(long waiter, long delegate) {
    int members = scope.memberCount(objects.types().of(delegate));
    return members == 1 && (waiter == 0 || scope.member(delegate, 0) == waiter);
  }

  private void noteOpaque(long awaitable) {
    String type = objects.types().name(objects.types().of(awaitable)).orElse("?");
    scope.notes().add("a task awaits an object of type " + type + ", which shows no frames");
  }

  /** {@code BaseEventLoop} knows its thread while it runs. */
  private long threadOf(long loop) {
    try {
      long ident = objects.dicts().attribute(loop, "_thread_id");
      return ident != 0 && objects.numbers().isInteger(ident)
          ? objects.numbers().value(ident).longValue()
          : 0;
    } catch (MemoryFault e) {
      return 0;
    }
  }
}
