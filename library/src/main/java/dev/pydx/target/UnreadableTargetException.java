package dev.pydx.target;

/** Nothing of a target can be read. The message is one line that gives the cause and the remedy. */
public final class UnreadableTargetException extends RuntimeException {
  public UnreadableTargetException(String message) {
    super(message);
  }

  public UnreadableTargetException(String message, Throwable cause) {
    super(message, cause);
  }
}
