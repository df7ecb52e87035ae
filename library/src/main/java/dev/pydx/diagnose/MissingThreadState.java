package dev.pydx.diagnose;

import dev.pydx.evidence.Activity;
import dev.pydx.evidence.Activity.Standing;
import dev.pydx.evidence.Binary;
import dev.pydx.evidence.CallChain;
import dev.pydx.evidence.Crash;
import dev.pydx.evidence.Fault;
import dev.pydx.evidence.ProcessEvidence;
import dev.pydx.evidence.RuntimeCopy;
import dev.pydx.report.Kind;
import dev.pydx.report.RuntimeSummary.Phase;
import java.util.Optional;

/** The C API needs a thread state. A thread that released the GIL, or never took it, has none. */
final class MissingThreadState implements CrashRule {
  @Override
  public Optional<Draft> explain(ProcessEvidence process, Crash crash) {
    Activity activity = crash.activity();
    CallChain chain = crash.chain();
    Optional<RuntimeCopy> runtime = chain.actor().flatMap(process::runtimeOf);
    if (runtime.isEmpty() || chain.entry().filter(CApi::needsGil).isEmpty()) {
      return Optional.empty();
    }
    boolean unstarted = runtime.get().summary().phase() == Phase.UNINITIALIZED;
    boolean ending =
        chain.entry().filter(CApi::endsInterpreter).isPresent()
            && (activity.standing() == Standing.STATELESS
                || runtime.get().summary().phase() != Phase.RUNNING);
    if (ending || (!unstarted && !lacksState(activity))) {
      return Optional.empty();
    }
    // The interpreter releases the GIL itself around system calls and long computations, so a fault
    // in the C library or at a wild address may be in one of those.
    boolean sawNoState =
        (crash.aborted() && crash.lastWords().libc().isEmpty() && chain.find("abort").isPresent())
            || (chain.calls().getFirst().is(Binary.Role.RUNTIME)
                && crash.badAccess().filter(Fault::throughNull).isPresent());
    boolean hadNoRight =
        chain.outsider().isPresent()
            && (activity.standing() == Standing.STATELESS
                || chain.entry().filter(CApi::keepsGil).isPresent());
    // With no caller in sight, an extension may have returned without taking the GIL back.
    boolean unprompted =
        runtime.get().binary().pythonAlone()
            && (!crash.aborted() || activity.standing() == Standing.DETACHED);
    if (!hadNoRight && !(sawNoState && (chain.outsider().isPresent() || unprompted))) {
      return Optional.empty();
    }
    boolean proven = chain.outsider().isPresent();
    Draft draft = unstarted ? beforeStart(chain) : describe(activity, runtime.get(), proven);
    return Optional.of(draft.evidence(Wording.fatalMessage(crash)));
  }

  static boolean lacksState(Activity activity) {
    return activity.standing() == Standing.DETACHED || activity.standing() == Standing.STATELESS;
  }

  static Draft describe(Activity activity, RuntimeCopy runtime, boolean proven) {
    CallChain chain = activity.chain();
    boolean foreign = activity.standing() == Standing.STATELESS;
    String released = runtime.gilEnabled() ? "releasing the GIL" : "detaching its thread state";
    String summary =
        Wording.culprit(chain)
            + " used the Python C API "
            + (foreign ? "from a thread that Python does not know" : "after " + released);
    String state = foreign ? "the thread has no thread state" : "the thread's state is not current";
    if (runtime.gilEnabled()) {
      state +=
          activity.gilHolder().isPresent()
              ? ", and thread " + activity.gilHolder().getAsInt() + " holds the GIL"
              : ", and it does not hold the GIL";
    }
    String advice =
        "Make the call after Py_END_ALLOW_THREADS, or take the GIL around it with PyGILState_Ensure"
            + " and PyGILState_Release.";
    if (foreign) {
      advice = "Put PyGILState_Ensure and PyGILState_Release around the thread's use of Python.";
    } else if (chain.outsider().isEmpty()) {
      advice =
          "Look in the extension that this Python line calls for a return between Py_BEGIN_ALLOW_THREADS and Py_END_ALLOW_THREADS, or a call of the API there.";
    } else if (chain.throughForeignCall()) {
      advice =
          "CDLL and cffi release the GIL for each call. Call through ctypes.pythonapi or ctypes.PyDLL, or take the GIL in the C code with PyGILState_Ensure.";
    }
    return new Draft(Kind.MISSING_THREAD_STATE, proven, summary)
        .evidence(state)
        .detail("thread_state", foreign ? "none" : "detached")
        .blame(chain.responsible())
        .advice(advice + Wording.report(chain));
  }

  private static Draft beforeStart(CallChain chain) {
    String summary = Wording.culprit(chain) + " used the Python C API before Python was started";
    return new Draft(Kind.MISSING_THREAD_STATE, false, summary)
        .evidence("the runtime is not initialised, so no thread has a thread state")
        .detail("thread_state", "none")
        .blame(chain.responsible())
        .advice(
            "Call Py_Initialize first. Look for a static constructor that makes Python objects.");
  }
}
