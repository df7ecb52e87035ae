package dev.pydx.inspect;

import dev.pydx.python.FrameReader;
import dev.pydx.python.PythonRuntime;
import dev.pydx.python.RuntimeState;
import dev.pydx.python.Runtimes;
import dev.pydx.python.sync.PythonWaits;
import dev.pydx.target.NativeThread;
import dev.pydx.target.Target;
import dev.pydx.target.UnreadableTargetException;
import dev.pydx.target.live.LiveTarget;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A Python process that a target's wait depends on. It was not asked for, so is never paused. */
record Relative(
    Target target,
    List<NativeThread> threads,
    PythonRuntime runtime,
    RuntimeState state,
    FrameReader frames) {

  /** Empty if the process has ended, may not be read, or has no Python that can be. */
  static <T> Optional<T> read(int pid, Function<Relative, Optional<T>> reader) {
    try (Target target = LiveTarget.open(pid, false)) {
      List<PythonRuntime> runtimes = Runtimes.find(target);
      if (runtimes.isEmpty()) {
        return Optional.empty();
      }
      PythonRuntime runtime = runtimes.getFirst();
      Snapshot snapshot =
          target.snapshot(
              Target.Detail.THREADS,
              threads ->
                  new Snapshot(
                      threads,
                      List.of(new Snapshot.Reading(runtime, runtime.read(threads, false)))));
      RuntimeState state = snapshot.readings().getFirst().state();
      return runtime
          .frameReader()
          .filter(frames -> state.complete())
          .flatMap(frames ->
              reader.apply(new Relative(target, snapshot.threads(), runtime, state, frames)));
    } catch (UnreadableTargetException e) {
      return Optional.empty();
    }
  }

  PythonWaits waits() {
    return new PythonWaits(frames, runtime.module(), state, new ThreadCensus(target, threads));
  }
}
