package dev.pydx.binary.demangle;

/** A name is malformed, uses a construct that is not known here, or exceeds a bound. */
final class UnreadableName extends RuntimeException {
  UnreadableName() {
    super(null, null, false, false);
  }
}
