package dev.pydx.diagnose;

import dev.pydx.evidence.Binary;
import dev.pydx.evidence.Call;
import dev.pydx.evidence.CallChain;
import dev.pydx.evidence.Crash;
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
    } else if (callees.isEmpty() || crash.nullArgument()) {
      return CERTAIN;
    } else if (CApi.managesMemory(chain)) {
      // free and realloc look at the header of the block that they are given, before all else.
      boolean badBlock = callees.size() == 1 && callees.getFirst().symbol().matches("free|realloc");
      return badBlock ? LIKELY : NONE;
    } else if (callees.stream().noneMatch(call -> call.is(Binary.Role.RUNTIME))) {
      return CERTAIN;
    }
    long depth = callees.stream().filter(call -> call.is(Binary.Role.RUNTIME)).count();
    return depth <= SHALLOW && !crash.activity().collecting() ? LIKELY : NONE;
  }

  /** The function that the outsider called. The C library's fastest routines have no names. */
  static String callee(CallChain chain) {
    Call call = chain.callees().getLast();
    return call.symbol().isEmpty()
        ? "a function of " + Names.file(call.binary().path())
        : call.symbol();
  }
}
