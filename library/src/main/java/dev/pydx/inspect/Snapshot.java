package dev.pydx.inspect;

import dev.pydx.python.PythonRuntime;
import dev.pydx.python.PythonThread;
import dev.pydx.python.RuntimeState;
import dev.pydx.target.NativeThread;
import dev.pydx.target.Target;
import java.util.ArrayList;
import java.util.List;

/** The threads of a process, and the state of each of its runtimes, at one moment. */
record Snapshot(List<NativeThread> threads, List<Reading> readings) {
  record Reading(PythonRuntime runtime, RuntimeState state) {}

  /** A thread state and the runtime that it belongs to. */
  record State(PythonRuntime runtime, PythonThread thread) {}

  static Snapshot take(Target target, List<PythonRuntime> runtimes, Options options) {
    return target.snapshot(
        options.nativeFrames() ? Target.Detail.NATIVE_STACKS : Target.Detail.THREADS,
        threads -> {
          List<Reading> readings = new ArrayList<>();
          for (PythonRuntime runtime : runtimes) {
            readings.add(new Reading(runtime, runtime.read(threads, options.locals())));
          }
          return new Snapshot(threads, readings);
        });
  }

  /** Whether a thread for which no state was found is known to have none. */
  boolean knowsAllStates() {
    return !readings.isEmpty()
        && readings.getFirst().runtime().unsupported().isEmpty()
        && readings.getFirst().state().complete();
  }
}
