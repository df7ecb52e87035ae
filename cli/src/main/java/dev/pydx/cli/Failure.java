package dev.pydx.cli;

/** Ends a command with one line, of cause and remedy, and an exit status. */
final class Failure extends RuntimeException {
  static final int USAGE = 2;
  static final int UNREADABLE = 3;
  static final int OUTPUT_OR_INTERNAL = 4;

  private final int status;

  Failure(int status, String message) {
    super(message);
    this.status = status;
  }

  int status() {
    return status;
  }
}
