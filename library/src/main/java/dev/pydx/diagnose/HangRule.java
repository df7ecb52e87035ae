package dev.pydx.diagnose;

import dev.pydx.evidence.ProcessEvidence;
import java.util.List;

/** Recognises why processes that have not crashed make no progress. */
interface HangRule {
  /** A finding, and the process that it is chiefly about. */
  record Hang(ProcessEvidence process, Draft draft) {}

  List<Hang> find(List<ProcessEvidence> processes);
}
