package dev.pydx.inspect;

import dev.pydx.python.FrameReader;
import dev.pydx.python.PythonFrame;
import dev.pydx.python.object.ObjectReader;
import dev.pydx.report.Wait;
import dev.pydx.target.MemoryFault;
import java.util.List;
import java.util.Optional;

/**
 * Under multiprocessing's forkserver, the default from 3.14, a process is not its joiner's child.
 * {@code Process.join} polls a pipe from the server, and only its frame says for whom it waits.
 */
final class ForkServerJoin {
  private static final String FILE = "/multiprocessing/popen_forkserver.py";

  /** The selector's {@code select} and {@code connection.wait} run inside {@code Popen.poll}. */
  private static final int DEPTH = 3;

  private ForkServerJoin() {}

  /** Restates a wait in a system call, if it is such a join. */
  static Optional<Wait> of(ThreadView view, Wait call, boolean live) {
    // A pid in the target's memory means nothing outside its namespace.
    if (view.states().isEmpty()
        || view.thread().isEmpty()
        || view.thread().get().ownId() != view.id()) {
      return Optional.empty();
    }
    Snapshot.State state = view.states().getFirst();
    List<PythonFrame> frames = state.thread().frames();
    for (PythonFrame frame : frames.subList(0, Math.min(DEPTH, frames.size()))) {
      if (frame.function().equals("poll") && frame.file().endsWith(FILE)) {
        Wait.State fate = live ? Wait.State.ALIVE : Wait.State.UNKNOWN;
        return state
            .runtime()
            .frameReader()
            .flatMap(reader -> pid(reader, frame))
            .map(pid -> new Wait.Owner(0, pid, fate, Wait.Basis.RECORDED, Optional.empty()))
            .map(
                owner -> Wait.of(Wait.Kind.CHILD_PROCESS, 0, call.timed()).ownedBy(List.of(owner)));
      }
    }
    return Optional.empty();
  }

  private static Optional<Integer> pid(FrameReader reader, PythonFrame frame) {
    try {
      ObjectReader objects = reader.objects();
      long pid = objects.dicts().attribute(reader.read(frame.address()).local("self"), "pid");
      return pid != 0 && objects.numbers().isInteger(pid)
          ? Optional.of(objects.numbers().value(pid).intValue()).filter(number -> number > 0)
          : Optional.empty();
    } catch (MemoryFault e) {
      return Optional.empty();
    }
  }
}
