package dev.pydx.python;

import static dev.pydx.python.layout.Field.INTERPRETER_ID;

import dev.pydx.python.object.ObjectReader;
import dev.pydx.python.object.Structs;
import dev.pydx.target.Memory;
import dev.pydx.target.MemoryFault;
import dev.pydx.target.Rehearsal;
import dev.pydx.target.Target;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Reads the asyncio tasks and the greenlets of every interpreter of a runtime. */
final class TaskReader {
  private final Target target;
  private final Binding binding;
  private final PythonVersion version;
  private final boolean withLocals;

  TaskReader(Target target, Binding binding, PythonVersion version, boolean withLocals) {
    this.target = target;
    this.binding = binding;
    this.version = version;
    this.withLocals = withLocals;
  }

  TaskList read() {
    if (!version.atLeast(3, 8)) {
      return new TaskList(List.of(), List.of("tasks are read only from Python 3.8 on"));
    }
    TaskNotes notes = new TaskNotes();
    GreenletSearch.Found greenlets = new GreenletSearch(target, binding, notes).run();
    TaskList read = Rehearsal.read(target, memory -> read(memory, greenlets), TaskAgreement::of);
    List<String> skipped = notes.lines();
    skipped.addAll(read.skipped());
    return new TaskList(read.tasks(), skipped);
  }

  private TaskList read(Memory memory, GreenletSearch.Found greenlets) {
    Structs structs = new Structs(memory, binding.objects().structs().layout());
    ObjectReader objects = ObjectReader.of(structs, Integer.BYTES);
    Frames frames = new Frames(objects, LineTable.of(version));
    FrameWalker walker = new FrameWalker(structs, frames, target.addressSpace());
    TaskNotes notes = new TaskNotes();
    List<PythonTask> tasks = new ArrayList<>();

    // Through 3.11, interpreters share the C module's registry.
    Set<Long> seen = new HashSet<>();
    for (long interpreter : new Binding(objects, binding.globals()).interpreters()) {
      try {
        TaskScope scope =
            new TaskScope(
                objects,
                frames,
                interpreter,
                structs.word(interpreter, INTERPRETER_ID),
                new TaskStacks(withLocals ? new Locals(objects, interpreter) : null),
                notes);
        List<Long> registered = new TaskRegistry(scope).tasks();
        registered.removeIf(task -> !seen.add(task));
        if (!registered.isEmpty()) {
          tasks.addAll(new AsyncioTasks(scope, walker).read(registered));
        }
        if (interpreter == greenlets.interpreter()) {
          tasks.addAll(new Greenlets(scope, greenlets).read());
        }
      } catch (MemoryFault e) {
        notes.add("the tasks of an interpreter are left out: " + e.getMessage());
      }
    }
    return new TaskList(tasks, notes.lines());
  }
}
