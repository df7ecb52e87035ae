package dev.pydx.unwind;

import dev.pydx.target.Registers;

/**
 * A physical frame of a native stack.
 *
 * @param registers their values in this frame, as far as they could be recovered
 * @param interrupted whether the pc is that of an instruction about to run, as in the innermost
 *     frame and the one beneath a signal frame; otherwise it is a return address
 * @param signalFrame whether this is the kernel's trampoline; its sp then points at the {@code
 *     ucontext_t}
 * @param functionStart where the unwind tables say that its code starts, or 0
 */
public record NativeFrame(
    Registers registers,
    Trust trust,
    boolean interrupted,
    boolean signalFrame,
    long functionStart) {

  /** How a frame was found, from the most reliable way to the least. */
  public enum Trust {
    /** From the thread's registers, or from those that a signal frame saved. */
    CONTEXT,
    CFI,
    /** The return address on top of the stack, after a call to an address with no code. */
    CALL,
    FRAME_POINTER,
    SCAN
  }

  public long pc() {
    return registers.pc();
  }

  public long sp() {
    return registers.sp();
  }

  /** An address within the current instruction, by which to look up its function and line. */
  public long lookupAddress() {
    return interrupted || signalFrame ? pc() : pc() - 1;
  }
}
