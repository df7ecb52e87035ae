package dev.pydx.python;

/**
 * A CPython version.
 *
 * @param suffix what follows the numbers, such as "rc1" or "+"; usually empty
 */
public record PythonVersion(int major, int minor, int micro, String suffix) {
  public boolean atLeast(int otherMajor, int otherMinor) {
    return major != otherMajor ? major > otherMajor : minor >= otherMinor;
  }

  @Override
  public String toString() {
    return major + "." + minor + "." + micro + suffix;
  }
}
