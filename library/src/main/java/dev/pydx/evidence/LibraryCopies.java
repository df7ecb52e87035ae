package dev.pydx.evidence;

import java.util.List;

/**
 * A library that is loaded more than once.
 *
 * @param crossings imports that the loader resolved to another copy than their binary's own
 */
public record LibraryCopies(
    String family, Tolerance tolerance, List<Copy> copies, List<Crossing> crossings) {

  /** What is known of how the library takes to a second copy. */
  public enum Tolerance {
    /** It claims something that a process has only one of. */
    NONE,
    /** Copies live side by side only if each is private to one package. */
    IF_PRIVATE,
    UNKNOWN
  }

  /**
   * One of the copies.
   *
   * @param vendored whether it was renamed to be private to a wheel
   */
  public record Copy(Binary binary, boolean vendored, List<Binary> neededBy) {}

  /** {@code user} belongs with one copy, but its {@code symbol} is that of {@code provider}. */
  public record Crossing(Binary user, String symbol, Binary provider) {}
}
