package dev.pydx.diagnose;

import dev.pydx.evidence.Crash;
import dev.pydx.evidence.ProcessEvidence;
import java.util.Optional;

/** Recognises one cause of a crash. */
interface CrashRule {
  Optional<Draft> explain(ProcessEvidence process, Crash crash);
}
