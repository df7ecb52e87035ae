package dev.pydx.target;

import java.util.Optional;

/**
 * The signal that ends a process.
 *
 * @param thread the {@link NativeThread#id} of the thread that takes it
 * @param original the fault that this thread was still handling when the fatal signal came, as when
 *     faulthandler re-raises one. A supervisor sees it; a core leaves it in a signal frame.
 */
public record FatalSignal(int thread, SignalInfo info, Optional<Original> original) {

  /** An earlier signal, with the registers of the code that it interrupted. */
  public record Original(SignalInfo info, Registers registers) {}
}
