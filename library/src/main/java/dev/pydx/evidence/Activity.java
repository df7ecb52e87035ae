package dev.pydx.evidence;

import java.util.OptionalInt;

/**
 * What a thread is doing, and how it stands with the runtime.
 *
 * @param gilHolder the id of a thread that is known to hold the GIL
 */
public record Activity(
    int thread, CallChain chain, Standing standing, OptionalInt gilHolder, boolean collecting) {

  public enum Standing {
    /** It has a thread state and may use it. */
    ATTACHED,
    /** It has a thread state, but released the GIL. */
    DETACHED,
    /** No interpreter has a thread state for it. */
    STATELESS,
    UNKNOWN
  }
}
