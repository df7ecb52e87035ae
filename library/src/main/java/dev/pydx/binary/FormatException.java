package dev.pydx.binary;

/** The bytes are not what their format promises: cut short, damaged or foreign. */
public final class FormatException extends RuntimeException {
  public FormatException(String message) {
    super(message);
  }

  public FormatException(String message, Throwable cause) {
    super(message, cause);
  }
}
