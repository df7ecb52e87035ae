package dev.pydx.inspect;

import dev.pydx.evidence.FrameLoop;
import dev.pydx.python.PythonFrame;
import dev.pydx.python.PythonThread;
import dev.pydx.report.Frame;
import dev.pydx.report.Names;
import dev.pydx.stack.MergedFrame;
import dev.pydx.target.NativeThread;
import dev.pydx.unwind.NativeStack;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds the chains of Python frames that close on themselves. */
final class FrameLoopCollector {
  /** A switch of stacks calls nothing deeper than memcpy and the allocator. */
  private static final int SWITCH_DEPTH = 6;

  private FrameLoopCollector() {}

  static List<FrameLoop> collect(List<ThreadView> views, NativeCode code) {
    List<FrameLoop> loops = new ArrayList<>();
    for (ThreadView view : views) {
      for (Snapshot.State state : view.states()) {
        if (state.thread().cycleStart().isPresent() && isAtRest(view, code)) {
          loops.add(describe(view.id(), state));
        }
      }
    }
    return loops;
  }

  /** Some links are on the C stack, and greenlet copies another stack over that as it switches. */
  private static boolean isAtRest(ThreadView view, NativeCode code) {
    if (view.thread().flatMap(NativeThread::systemCall).isPresent()) {
      return true;
    }
    return view.stack()
        .map(NativeStack::frames)
        .filter(frames ->
            frames.stream()
                .limit(SWITCH_DEPTH)
                .flatMap(frame -> code.module(frame).stream())
                .noneMatch(module -> Names.file(module.path()).startsWith("_greenlet")))
        .isPresent();
  }

  private static FrameLoop describe(int id, Snapshot.State state) {
    PythonThread thread = state.thread();
    List<Frame.Python> frames = new ArrayList<>();
    Set<Long> addresses = new HashSet<>();
    for (PythonFrame frame :
        thread.frames().subList(thread.cycleStart().orElseThrow(), thread.frames().size())) {
      frames.add(
          StackCollector.describe(
              new MergedFrame.Python(state.runtime(), thread.interpreterId(), frame)));
      addresses.add(frame.address());
    }
    return new FrameLoop(id, frames, addresses);
  }
}
