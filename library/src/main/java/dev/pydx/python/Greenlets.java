package dev.pydx.python;

import static dev.pydx.python.layout.Field.FRAME_OBJECT;
import static dev.pydx.python.layout.Field.FRAME_OBJECT_FRAME;
import static dev.pydx.python.layout.Field.OWNER_FIRST_SHIM;

import dev.pydx.python.Frames.Frame;
import dev.pydx.python.object.ObjectReader;
import dev.pydx.python.object.Structs;
import dev.pydx.python.object.Types;
import dev.pydx.target.MemoryFault;
import dev.pydx.target.WalkEnd;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Reads suspended greenlets. The last member of a greenlet points to a C++ object (TGreenlet.hpp in
 * greenlet), whose layout differs by release and by Python. It always has a pointer back, and a
 * {@code StackState} that is followed by a context and the top frame.
 */
final class Greenlets {
  /** {@code StackState}: the C stack from {@code start} on is saved in {@code copy}. */
  private record SavedStack(long start, long stop, long copy, long saved) {
    boolean isPlausible() {
      return start > 0
          && (stop == MAIN || stop > start)
          && saved >= 0
          && (stop == MAIN || saved <= stop - start);
    }

    /** Where the bytes that belong at an address are now. */
    long locate(long address) {
      return address >= start && address - start < saved ? copy + (address - start) : address;
    }
  }

  /** The end of the stack of a thread's main greenlet. */
  private static final long MAIN = -1;

  /** In words from the {@code StackState}. */
  private static final int TOP_FRAME = 6;

  private static final int MAX_WORDS = 40;
  private static final int UNKNOWN = -1;

  private final TaskScope scope;
  private final ObjectReader objects;
  private final Structs structs;
  private final Types types;
  private final Frames frames;
  private final GreenletSearch.Found found;
  private final Map<Long, String> typeNames = new HashMap<>();
  private int stackState = UNKNOWN;

  Greenlets(TaskScope scope, GreenletSearch.Found found) {
    this.scope = scope;
    this.objects = scope.objects();
    this.structs = objects.structs();
    this.types = objects.types();
    this.frames = scope.frames();
    this.found = found;
  }

  List<PythonTask> read() {
    int last = scope.memberCount(found.type()) - 1;
    Map<Long, Long> states = new LinkedHashMap<>();
    for (long candidate : found.candidates()) {
      long state = stateOf(candidate, last);
      if (state != 0) {
        states.put(candidate, state);
        stackState = stackState != UNKNOWN ? stackState : findStackState(state);
      }
    }
    List<PythonTask> tasks = new ArrayList<>();
    if (stackState == UNKNOWN) {
      if (!states.isEmpty() && !noneIsSuspended(states.values())) {
        scope.notes().add("greenlets are left out, since none shows where its frames are");
      }
      return tasks;
    }
    states.forEach((greenlet, state) -> {
      try {
        SavedStack stack = savedStack(state, stackState);
        long top = structs.element(state, stackState + TOP_FRAME);

        // One that is new or dead has no stack. One that runs has no top frame and saves nothing.
        if (stack.start != 0 && (top != 0 || stack.saved > 0)) {
          tasks.add(describe(greenlet, stack, top == 0 ? 0 : frameOf(top)));
        }
      } catch (MemoryFault e) {
        scope.notes().add("a greenlet is left out, since its state cannot be read");
      }
    });
    return tasks;
  }

  /** The C++ object of a live greenlet, or 0 if there is none at the address. */
  private long stateOf(long candidate, int member) {
    try {
      long state = scope.member(candidate, member);
      if (state != 0
          && state % Structs.WORD == 0
          && types.derives(types.of(candidate), found.type())) {
        for (int i = 1; i < MAX_WORDS; i++) {
          if (structs.element(state, i) == candidate) {
            return ObjectHeaders.read(objects, candidate).isPresent() ? state : 0;
          }
        }
      }
      return 0;
    } catch (MemoryFault e) {
      return 0;
    }
  }

  private int findStackState(long state) {
    for (int at = 1; at < MAX_WORDS / 2; at++) {
      try {
        if (savedStack(state, at).isPlausible()) {
          frameOf(structs.element(state, at + TOP_FRAME));
          return at;
        }
      } catch (MemoryFault e) {
        // Not here.
      }
    }
    return UNKNOWN;
  }

  /** Whether a main greenlet shows where the stack is described, and none has saved any of it. */
  private boolean noneIsSuspended(Collection<Long> states) {
    for (long state : states) {
      for (int at = 1; at < MAX_WORDS / 2; at++) {
        int place = at;
        if (savedStack(state, place).stop == MAIN) {
          return states.stream().allMatch(each -> savedStack(each, place).saved == 0);
        }
      }
    }
    return false;
  }

  private SavedStack savedStack(long state, int at) {
    return new SavedStack(
        structs.element(state, at),
        structs.element(state, at + 1),
        structs.element(state, at + 2),
        structs.element(state, at + 3));
  }

  /** The frame of a frame object. Throws {@code MemoryFault} if that is not one. */
  private long frameOf(long object) {
    boolean split = structs.has(FRAME_OBJECT_FRAME);
    long frame = split ? structs.word(object, FRAME_OBJECT_FRAME) : object;
    if (!types.isType(types.of(object)) || (split && structs.word(frame, FRAME_OBJECT) != object)) {
      throw new MemoryFault(object);
    }
    return frames.read(frame).address();
  }

  /** {@code top} is 0 for a greenlet that runs only compiled code. */
  private PythonTask describe(long greenlet, SavedStack stack, long top) {
    List<Frame> chain = new ArrayList<>();
    WalkEnd end;
    try {
      end = follow(top, stack, chain);
      if (top != 0 && isCut(top)) {
        scope.notes().add("greenlet " + found.release() + " hides the callers of a top frame");
        end = WalkEnd.UNREADABLE;
      }
    } catch (MemoryFault e) {
      scope.notes().add("the stack of a greenlet cannot be read to its end");
      end = WalkEnd.UNREADABLE;
    }
    return new PythonTask(
        PythonTask.Kind.GREENLET,
        greenlet,
        scope.interpreterId(),
        name(greenlet, stack),
        PythonTask.State.SUSPENDED,
        0,
        PythonTask.Awaits.NOTHING,
        scope.stacks().describe(chain),
        end);
  }

  /** On 3.12, greenlet before 3.0.3 takes the link to its caller out of the top frame. */
  private boolean isCut(long top) {
    boolean cuts =
        found.release().startsWith("3.0.0") || List.of("3.0.1", "3.0.2").contains(found.release());
    return cuts && structs.has(OWNER_FIRST_SHIM) && frames.previous(top) == 0;
  }

  /** From 3.12 the chain may pass through shims on the C stack, which another greenlet now uses. */
  private WalkEnd follow(long first, SavedStack stack, List<Frame> chain) {
    Set<Long> seen = new HashSet<>();
    for (long link = first; link != 0; ) {
      if (!seen.add(link)) {
        return WalkEnd.CYCLE;
      } else if (seen.size() > FrameChain.MAX_FRAMES) {
        return WalkEnd.LIMIT;
      }
      long address = stack.locate(link);
      if (!structs.has(OWNER_FIRST_SHIM) || !frames.isShim(address)) {
        Frame frame = frames.read(address);
        if (!frames.isIncomplete(frame)) {
          chain.add(frame);
        }
      }
      link = frames.previous(address);
    }
    return WalkEnd.COMPLETE;
  }

  private String name(long greenlet, SavedStack stack) {
    long name = objects.dicts().attribute(greenlet, "name");
    if (name != 0 && objects.strings().isText(name)) {
      return objects.strings().text(name, TaskScope.MAX_NAME);
    }
    return stack.stop == MAIN
        ? "main"
        : typeNames.computeIfAbsent(types.of(greenlet), this::shortName);
  }

  private String shortName(long type) {
    String name = types.name(type).orElse("greenlet");
    return name.substring(name.lastIndexOf('.') + 1);
  }
}
