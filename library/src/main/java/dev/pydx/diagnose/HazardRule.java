package dev.pydx.diagnose;

import dev.pydx.evidence.ProcessEvidence;
import dev.pydx.report.Check;
import dev.pydx.report.Kind;
import java.util.List;

/** Recognises something that may cause a crash, and has not. */
interface HazardRule {
  Kind kind();

  List<Draft> warn(ProcessEvidence process);

  /** The check that it stands for, as that reads when there is nothing to warn of. */
  Check clean(ProcessEvidence process);
}
