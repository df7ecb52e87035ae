package dev.pydx.diagnose;

import dev.pydx.evidence.Binary;
import dev.pydx.evidence.Call;
import dev.pydx.evidence.CallChain;
import dev.pydx.evidence.Crash;
import dev.pydx.evidence.Fault;
import dev.pydx.report.Names;
import java.util.List;

/** How surely a bad address came from code outside the interpreter. */
enum Misuse {
  CERTAIN,
  LIKELY,
  NONE;

  /** Deeper into the interpreter than this, a pointer is seldom one that the caller passed. */
  private static final int SHALLOW = 3;

  static Misuse of(Crash crash) {
    CallChain chain = crash.chain();
    List<Call> callees = chain.callees();
    if (chain.outsider().isEmpty()) {
      return NONE;
    } else if (callees.isEmpty()) {
      return CERTAIN;
    }
    boolean isNull = crash.badAccess().filter(Fault::throughNull).isPresent();
    if (CApi.managesMemory(chain)) {
      // One that frees accepts null, and looks at the header of any other block before all else.
      String called = callees.getLast().calledAs();
      boolean badBlock =
          called.matches("(?i).*(free|realloc|operator delete).*")
              && (crash.badArgument() || (callees.size() == 1 && called.equals("free")));
      return !isNull && badBlock ? LIKELY : NONE;
    }
    long depth = callees.stream().filter(call -> call.is(Binary.Role.RUNTIME)).count();
    if (depth == 0 || (crash.badArgument() && depth <= SHALLOW)) {
      return CERTAIN;
    }
    // A wild pointer in the interpreter's own code may as well come from a damaged heap.
    boolean fits = isNull || callees.getFirst().is(Binary.Role.SYSTEM);
    return fits && depth <= SHALLOW && !crash.activity().collecting() ? LIKELY : NONE;
  }

  /** The function that the outsider called. */
  static String callee(CallChain chain) {
    Call call = chain.callees().getLast();
    return call.calledAs().isEmpty()
        ? "a function of " + Names.file(call.binary().path())
        : call.calledAs();
  }
}
