package dev.pydx.python;

import dev.pydx.python.PythonRuntime.Phase;
import dev.pydx.python.object.Structs;
import dev.pydx.target.Memory;
import dev.pydx.target.MemoryFault;
import dev.pydx.target.WalkEnd;

/** Tells where a runtime is in its life (Python/pylifecycle.c). */
final class Lifecycle {
  private Lifecycle() {}

  static Phase phase(Structs structs, Globals globals, Chain interpreters) {
    Memory memory = structs.memory();
    boolean none = interpreters.nodes().isEmpty() && interpreters.end() == WalkEnd.COMPLETE;
    try {
      if (globals.finalizing() != 0 && memory.i64(globals.finalizing()) != 0) {
        return none ? Phase.FINALIZED : Phase.FINALIZING;
      }
      if (none) {
        // 2.7 keeps no record of finalisation.
        boolean ended =
            globals.finalizing() == 0 && TypeType.hasRun(memory, globals.typeType(), false);
        return ended ? Phase.FINALIZED : Phase.UNINITIALIZED;
      }
      if (globals.initialized() == 0 || memory.i32(globals.initialized()) != 0) {
        return Phase.RUNNING;
      }
      // Before 3.7 the flag is set first of all, so only finalisation clears it this late.
      return globals.runtime() == 0 ? Phase.FINALIZING : Phase.UNINITIALIZED;
    } catch (MemoryFault e) {
      return Phase.UNKNOWN;
    }
  }
}
