package dev.pydx.evidence;

import java.util.List;
import java.util.Optional;

/**
 * What a process that aborted had to say.
 *
 * @param libc the message that the C library printed
 * @param python the message that was passed to {@code Py_FatalError}
 * @param exception the C++ exception that the thread was handling
 */
public record LastWords(
    Optional<String> libc, Optional<String> python, Optional<Thrown> exception) {
  public static final LastWords NONE =
      new LastWords(Optional.empty(), Optional.empty(), Optional.empty());

  /**
   * A C++ exception.
   *
   * @param types its own type, then those that it derives from
   * @param terminator the path of the binary that has the handler which std::terminate would call
   */
  public record Thrown(List<String> types, Optional<String> message, Optional<String> terminator) {}
}
