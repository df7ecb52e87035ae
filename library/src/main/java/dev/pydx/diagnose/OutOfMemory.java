package dev.pydx.diagnose;

import dev.pydx.evidence.CallChain;
import dev.pydx.evidence.Crash;
import dev.pydx.evidence.LastWords;
import dev.pydx.evidence.ProcessEvidence;
import dev.pydx.report.Kind;
import java.util.List;
import java.util.Optional;

/** An allocation failed in a language that then aborts. */
final class OutOfMemory implements CrashRule {
  @Override
  public Optional<Draft> explain(ProcessEvidence process, Crash crash) {
    CallChain chain = crash.chain();
    // std::bad_array_new_length derives from std::bad_alloc, but is about a length that is
    // negative.
    Optional<List<String>> thrown =
        UncaughtException.uncaught(crash)
            .map(LastWords.Thrown::types)
            .filter(types -> types.contains("std::bad_alloc"))
            .filter(types -> !types.contains("std::bad_array_new_length"));
    boolean rust = crash.aborted() && chain.find("alloc::alloc::handle_alloc_error").isPresent();
    if (thrown.isEmpty() && !rust) {
      return Optional.empty();
    }
    return Optional.of(
        new Draft(
                Kind.OUT_OF_MEMORY,
                rust || UncaughtException.terminates(chain),
                Wording.culprit(chain) + " could not allocate memory")
            .evidence(
                thrown
                    .map(types -> types.getFirst() + " was thrown, and nothing caught it")
                    .orElse("Rust's handler for a failed allocation aborted"))
            .detail("type", thrown.map(List::getFirst))
            .blame(chain.responsible())
            .advice(
                "Check that the size asked for is sane, then use less memory or raise the limit"
                    + " (`ulimit -v`). The extension should turn the failure into MemoryError."));
  }
}
