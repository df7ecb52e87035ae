package dev.pydx.diagnose;

import dev.pydx.evidence.FrameLoop;
import dev.pydx.evidence.Moment;
import dev.pydx.evidence.ProcessEvidence;
import dev.pydx.report.Frame;
import dev.pydx.report.Kind;
import dev.pydx.report.Names;
import dev.pydx.report.TargetSummary;
import java.util.ArrayList;
import java.util.List;

/**
 * Each Python frame links to its caller's. Whatever follows a chain that closes on itself never
 * ends: a traceback, logging, a warning or a profiler.
 */
final class FrameCycle implements HangRule {
  @Override
  public List<Hang> find(List<ProcessEvidence> processes) {
    List<Hang> hangs = new ArrayList<>();
    for (ProcessEvidence process : processes) {
      for (FrameLoop loop : process.series().getLast().frameLoops()) {
        if (lasts(loop, process)) {
          hangs.add(new Hang(process, explain(loop, process.series())));
        }
      }
    }
    return hangs;
  }

  /** A chain that was read while its thread ran may be torn, and is so differently each time. */
  private static boolean lasts(FrameLoop loop, ProcessEvidence process) {
    if (process.series().size() == 1) {
      return process.crash().isPresent()
          || process.subject().target().kind() != TargetSummary.Kind.LIVE;
    }
    return process.series().stream()
        .allMatch(moment -> moment.frameLoops().stream().anyMatch(loop::continues));
  }

  private static Draft explain(FrameLoop loop, List<Moment> series) {
    List<String> labels = loop.frames().stream().map(Frame.Python::label).toList();
    Frame.Python first = loop.frames().getFirst();
    String summary =
        "the chain of Python frames closes on itself at "
            + first.function()
            + ", in thread "
            + loop.thread();
    return new Draft(Kind.FRAME_CYCLE, true, summary)
        .evidence(
            "the cycle has " + Names.count(labels.size(), "frame") + ": " + Wording.list(labels))
        .evidence(labels.getLast() + " names " + first.label() + " as its caller")
        .evidence(
            series.size() > 1
                ? "two snapshots show the same frames, at the same addresses"
                : "the thread stood still when it was read")
        .thread(loop.thread())
        .detail("cycle", labels)
        .detail("cycle_length", labels.size())
        .identity(Names.file(first.file()) + ":" + first.function())
        .advice(
            "Python never links frames so. Look for native code that switches stacks or edits frames,"
                + " such as greenlet, a debugger or a profiler, and check that it supports this"
                + " version of Python.");
  }
}
