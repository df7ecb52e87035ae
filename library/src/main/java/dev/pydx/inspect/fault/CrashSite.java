package dev.pydx.inspect.fault;

import dev.pydx.evidence.Fault;
import dev.pydx.evidence.Signal;
import dev.pydx.unwind.NativeStack;
import java.util.OptionalLong;

/**
 * Where a crash began.
 *
 * @param address the one that the CPU reported; it reports none that is not canonical
 * @param access how the CPU says that it was used
 * @param stack from the frame that was interrupted outwards
 */
public record CrashSite(
    Signal signal, OptionalLong address, Fault.Access access, NativeStack stack) {

  /** The stack without its first frame, if that is only an address that was jumped to. */
  public NativeStack callers() {
    return access == Fault.Access.EXECUTE && !stack.frames().isEmpty() ? from(stack, 1) : stack;
  }

  static NativeStack from(NativeStack stack, int index) {
    boolean gap = stack.omittedAt() >= index;
    return new NativeStack(
        stack.frames().subList(index, stack.frames().size()),
        gap ? stack.omittedAt() - index : 0,
        gap ? stack.omitted() : 0,
        stack.end());
  }
}
