package dev.pydx.python;

import dev.pydx.python.layout.Field;
import dev.pydx.python.layout.Layout;
import dev.pydx.python.object.Structs;
import java.util.List;

/**
 * The addresses of a runtime's global variables, each 0 if it is unknown or the version lacks it.
 * From 3.7 they are members of {@code _PyRuntime}; before, each is a static of its own.
 *
 * @param runtime {@code _PyRuntime}
 * @param interpreters the pointer to the newest interpreter
 * @param finalizing the pointer to the thread state that runs finalisation
 * @param currentThread the pointer to the thread state that holds the GIL, through 3.11
 * @param collecting the garbage collector's flag, through 3.8
 * @param typeType the type {@code type}, which is made ready when the runtime first starts
 * @param gilLock 2.7's pointer to the semaphore that is its GIL
 * @param gilWaits 3.6's mutex and condition of the GIL
 */
record Globals(
    long runtime,
    long interpreters,
    long initialized,
    long finalizing,
    long currentThread,
    long collecting,
    long typeType,
    long gilLock,
    List<Long> gilWaits) {

  static Globals ofRuntime(Structs structs, long runtime, long typeType) {
    Layout layout = structs.layout();
    return new Globals(
        runtime,
        structs.at(runtime, Field.RUNTIME_INTERPRETERS),
        structs.at(runtime, Field.RUNTIME_INITIALIZED),
        structs.at(runtime, Field.RUNTIME_FINALIZING),
        layout.has(Field.RUNTIME_CURRENT_THREAD)
            ? structs.at(runtime, Field.RUNTIME_CURRENT_THREAD)
            : 0,
        layout.has(Field.RUNTIME_GC)
            ? structs.at(structs.at(runtime, Field.RUNTIME_GC), Field.GC_COLLECTING)
            : 0,
        typeType,
        0,
        List.of());
  }
}
