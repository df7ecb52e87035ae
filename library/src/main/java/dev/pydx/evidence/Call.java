package dev.pydx.evidence;

/**
 * A physical native frame.
 *
 * @param symbol the function's name in the symbol table, or empty
 * @param calledAs the name that its caller used, which differs after a tail call and in the cold
 *     part of a stripped function; else its symbol
 * @param label for people, as in "parse_row (fastcsv.c:88)" or "fastcsv.so+0x11d3"
 * @param identity names the function alike in every run and on every machine
 */
public record Call(Binary binary, String symbol, String calledAs, String label, String identity) {
  public Call called(String name) {
    return new Call(binary, symbol, name, label, identity);
  }

  /** How to speak of it as something that was called. */
  public String name() {
    return calledAs.isEmpty() ? label : calledAs;
  }

  public boolean is(Binary.Role role) {
    return binary.role() == role;
  }

  public boolean isIn(Binary other) {
    return binary.equals(other);
  }

  /** Whether it is neither Python's code nor the system's. */
  public boolean outside() {
    return !is(Binary.Role.RUNTIME) && !is(Binary.Role.SYSTEM);
  }
}
