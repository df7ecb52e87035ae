package dev.pydx.diagnose;

import dev.pydx.evidence.Crash;
import dev.pydx.evidence.ProcessEvidence;
import dev.pydx.evidence.Signal;
import dev.pydx.report.Kind;
import java.util.Optional;

/** A signal from outside is no fault of the code that it happened to interrupt. */
final class Killed implements CrashRule {
  @Override
  public Optional<Draft> explain(ProcessEvidence process, Crash crash) {
    Signal signal = crash.signal();
    if (signal.origin() != Signal.Origin.OUTSIDE) {
      return Optional.empty();
    }
    boolean known = signal.sender() > 0;
    String summary =
        known
            ? "process " + signal.sender() + " ended it with " + signal.name()
            : signal.name()
                + (signal.name().matches("SIGXCPU|SIGXFSZ")
                    ? " ended it at a resource limit (see ulimit)"
                    : " from outside ended it");
    Draft draft =
        new Draft(Kind.KILLED, known || !signal.handled(), summary)
            .evidence("the signal was sent to the process; none of its instructions faulted")
            .identityAnywhere(signal.name())
            .advice(
                "Find out why it was sent: supervisors and test runners send SIGABRT to a worker that"
                    + " takes too long. The stacks show what it was doing.");
    return Optional.of(known ? draft.detail("sender", signal.sender()) : draft);
  }
}
