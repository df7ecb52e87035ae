package dev.pydx.code.loop;

/** The simulation cannot tell what the thread does next, so it may as well leave its loop. */
final class Lost extends RuntimeException {
  private static final long serialVersionUID = 1;

  Lost() {
    super(null, null, false, false);
  }
}
