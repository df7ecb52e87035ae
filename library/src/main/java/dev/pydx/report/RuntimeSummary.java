package dev.pydx.report;

import java.util.Optional;

/** A copy of Python in a process. */
public record RuntimeSummary(
    String implementation,
    Optional<String> version,
    String path,
    boolean freeThreaded,
    Phase phase) {

  /** Where it is in its life. */
  public enum Phase {
    UNINITIALIZED,
    RUNNING,
    FINALIZING,
    FINALIZED,
    UNKNOWN
  }

  /** Its name for people, as in "Python 3.14.2 free-threaded". */
  public String title() {
    return "Python "
        + version.orElse("of unknown version")
        + (freeThreaded ? " free-threaded" : "");
  }
}
