package dev.pydx.diagnose;

import dev.pydx.evidence.Moment;
import dev.pydx.evidence.ProcessEvidence;
import dev.pydx.evidence.Progress;
import dev.pydx.report.TargetSummary;
import dev.pydx.report.ThreadStack;
import dev.pydx.report.Wait;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Picks the waits that last. A running process is read piecemeal, so one look proves nothing. */
final class Waiters {
  private Waiters() {}

  static List<Waiter> of(ProcessEvidence process) {
    List<Moment> series = process.series();
    boolean frozen =
        process.subject().target().kind() != TargetSummary.Kind.LIVE || process.crash().isPresent();
    if (!frozen && series.size() < 2) {
      return List.of();
    }
    Map<Integer, Wait> before = new HashMap<>();
    for (ThreadStack thread : series.get(Math.max(series.size() - 2, 0)).subject().threads()) {
      thread.waitsFor().ifPresent(wait -> before.put(thread.id().orElse(0), wait));
    }
    List<Waiter> waiters = new ArrayList<>();
    for (ThreadStack thread : process.subject().threads()) {
      int id = thread.id().orElse(0);
      Optional<Wait> earlier = Optional.ofNullable(before.get(id));
      boolean still =
          stoodStill(process, id) || earlier.filter(wait -> isPinned(process, wait)).isPresent();
      (frozen ? thread.waitsFor() : lasting(earlier, thread.waitsFor(), still))
          .filter(wait -> !wait.timed() && id != 0)
          .ifPresent(wait -> waiters.add(new Waiter(process, thread, wait)));
    }
    return waiters;
  }

  private static boolean stoodStill(ProcessEvidence process, int thread) {
    return process.series().getLast().progressOf(thread).filter(Progress::stoodStill).isPresent();
  }

  /** Signals may wake a thread, but it cannot get a lock from an owner that never ran. */
  private static boolean isPinned(ProcessEvidence process, Wait wait) {
    return wait.owners().stream()
        .filter(owner -> owner.basis() != Wait.Basis.GUESSED && wait.shared().isEmpty())
        .anyMatch(owner ->
            owner.state() == Wait.State.ALIVE
                ? owner.process() == 0 && stoodStill(process, owner.thread())
                : owner.basis() == Wait.Basis.RECORDED && !wait.kind().isLeaveToRun());
  }

  /**
   * A thread that waits for leave to run Python wakes all the time, and may be caught awake. Its
   * wait matters only if its owner's lasts, and then it cannot have ended either.
   */
  private static Optional<Wait> lasting(
      Optional<Wait> earlier, Optional<Wait> later, boolean still) {
    if (earlier.isEmpty() || later.isEmpty()) {
      return later.or(() -> earlier).filter(wait -> wait.kind().isLeaveToRun());
    }
    return later.filter(
        wait -> (still || wait.kind().isLeaveToRun()) && isSame(earlier.get(), wait));
  }

  private static boolean isSame(Wait one, Wait other) {
    return one.kind() == other.kind()
        && one.address() == other.address()
        && one.call().equals(other.call())
        && (one.kind() == Wait.Kind.STOP_THE_WORLD || owners(one).equals(owners(other)));
  }

  private static List<List<?>> owners(Wait wait) {
    return wait.owners().stream()
        .<List<?>>map(owner -> List.of(owner.thread(), owner.process(), owner.state()))
        .toList();
  }
}
