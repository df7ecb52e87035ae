package dev.pydx.report;

/** Something that was looked at, or that could not be. */
public record Check(String name, Result result, String reason) {
  public enum Result {
    PASSED,
    FAILED,
    SKIPPED
  }

  public static Check skipped(String name, String reason) {
    return new Check(name, Result.SKIPPED, reason);
  }
}
