package dev.pydx.unwind;

import dev.pydx.binary.dwarf.UnwindRow;
import org.jspecify.annotations.Nullable;

/**
 * All that unwinding needs to know of the code at one pc.
 *
 * @param call what precedes the pc; of interest only where it is a return address
 * @param row null where no unwind table covers the code; the function's bounds are then 0
 */
record Site(
    boolean executable,
    Cpu.Call call,
    boolean signalTrampoline,
    @Nullable UnwindRow row,
    long functionStart,
    long functionEnd) {
  static final Site NO_CODE = new Site(false, Cpu.Call.NONE, false, null, 0, 0);

  /** Whether a function could return here, for all that can be told. */
  boolean isReturnAddress() {
    return executable && (signalTrampoline || call != Cpu.Call.NONE);
  }
}
