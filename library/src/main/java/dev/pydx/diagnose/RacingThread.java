package dev.pydx.diagnose;

import dev.pydx.evidence.Activity;
import dev.pydx.evidence.Binary;
import dev.pydx.evidence.Call;
import dev.pydx.evidence.CallChain;
import dev.pydx.evidence.Crash;
import dev.pydx.evidence.ProcessEvidence;
import dev.pydx.evidence.RuntimeCopy;
import java.util.Optional;

/** A thread that uses the C API without the GIL may bring down the one that holds it instead. */
final class RacingThread implements CrashRule {
  @Override
  public Optional<Draft> explain(ProcessEvidence process, Crash crash) {
    Optional<RuntimeCopy> runtime = crash.chain().actor().flatMap(process::runtimeOf);
    if (runtime.isEmpty() || (crash.badAccess().isEmpty() && !crash.aborted())) {
      return Optional.empty();
    }
    return crash.bystanders().stream()
        .filter(MissingThreadState::lacksState)
        .filter(other -> trespasses(other.chain()))
        .findFirst()
        .map(other -> describe(other, runtime.get()));
  }

  private static boolean trespasses(CallChain chain) {
    return chain.actorIs(Binary.Role.RUNTIME)
        && chain.outsider().isPresent()
        && chain.entry().filter(CApi::needsGil).filter(CApi::keepsGil).isPresent();
  }

  private static Draft describe(Activity other, RuntimeCopy runtime) {
    Call caller = other.chain().outsider().orElseThrow();
    return MissingThreadState.describe(other, runtime, false)
        .firstEvidence(
            "at that moment thread "
                + other.thread()
                + " was in "
                + other.chain().entry().orElseThrow().name()
                + ", called by "
                + caller.label())
        .thread(other.thread())
        .identityAnywhere(Wording.stableName(caller.binary()) + "!" + caller.identity());
  }
}
