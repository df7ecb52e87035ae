package dev.pydx.diagnose;

import dev.pydx.evidence.ProcessEvidence;
import java.util.ArrayList;
import java.util.List;

/** The hangs that the wait-for graph shows. */
final class StuckThreads implements HangRule {
  @Override
  public List<Hang> find(List<ProcessEvidence> processes) {
    WaitGraph graph = new WaitGraph(processes);
    List<Hang> hangs = new ArrayList<>(AbandonedLock.find(graph));
    hangs.addAll(Deadlock.find(graph));
    return hangs.isEmpty() ? Standstill.find(graph) : hangs;
  }
}
