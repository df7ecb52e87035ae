package dev.pydx.diagnose;

import dev.pydx.evidence.Call;
import dev.pydx.evidence.CallChain;
import java.util.List;

/** What is known of the functions of Python's C API, from its documentation. */
final class CApi {
  private static final List<String> NEED_NO_INTERPRETER =
      List.of(
          "Py_FatalError",
          "_Py_FatalErrorFunc",
          "_Py_FatalErrorFormat",
          "PyMem_Raw",
          "PyThread_",
          "PyOS_",
          "PyMutex_",
          "Py_DecodeLocale",
          "Py_EncodeLocale",
          "PyConfig_",
          "PyPreConfig_",
          "PyStatus_",
          "PyWideStringList_",
          "Py_ExitStatusException",
          "Py_Initialize",
          "Py_PreInitialize",
          "Py_SetP",
          "PyTime_");

  private static final List<String> NEED_NO_GIL =
      List.of(
          "PyGILState_Ensure",
          "PyGILState_Check",
          "PyGILState_GetThisThreadState",
          "PyEval_RestoreThread",
          "PyEval_AcquireThread",
          "PyEval_AcquireLock",
          "PyThreadState_New",
          "PyThreadState_Swap",
          "PyThreadState_Delete",
          "PyThreadState_Ensure",
          "PyInterpreterState_New",
          "PyInterpreterState_Delete",
          "Py_AddPendingCall",
          "PyErr_SetInterrupt",
          "PyTraceMalloc_");

  private static final List<String> RUN_ANY_CODE =
      List.of("Call", "Vectorcall", "vectorcall", "cfunction_", "PyIter_", "PyFile_", "_Dealloc");

  private CApi() {}

  static boolean needsInterpreter(Call call) {
    return NEED_NO_INTERPRETER.stream().noneMatch(call.calledAs()::startsWith);
  }

  static boolean needsGil(Call call) {
    return needsInterpreter(call) && NEED_NO_GIL.stream().noneMatch(call.calledAs()::startsWith);
  }

  /** These need the GIL at first, and run on when there is no thread state any more. */
  static boolean endsInterpreter(Call call) {
    return call.calledAs()
        .matches("Py_Finalize.*|Py_EndInterpreter|_?Py_(Bytes|Run|Unix)?Main|main");
  }

  /** Whether it is known to be an API function, and one that does not release the GIL itself. */
  static boolean keepsGil(Call call) {
    return call.calledAs().matches("_?Py.*")
        && RUN_ANY_CODE.stream().noneMatch(call.calledAs()::contains);
  }

  /**
   * Whether the innermost calls manage memory. A fault there shows damage, and not who did it: the
   * caller may only be the first to come by.
   */
  static boolean managesMemory(CallChain chain) {
    return chain.callees().stream()
        .anyMatch(call ->
            (call.symbol() + " " + call.calledAs())
                .matches("(?i).*(alloc|free|collect|_gc_|operator (new|delete)|memalign).*"));
  }
}
