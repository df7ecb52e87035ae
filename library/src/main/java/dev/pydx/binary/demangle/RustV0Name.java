package dev.pydx.binary.demangle;

import java.math.BigInteger;
import java.util.Optional;

/**
 * Rust's current mangling (RFC 2603, "v0"), printed as it is read. Identifiers beyond ASCII, and
 * constants other than integers and booleans, are not known here.
 */
final class RustV0Name {
  private static final String BASE_62 =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  private static final int MAX_OUTPUT = 1 << 17;
  private static final int MAX_STEPS = 200_000;
  private static final int MAX_LIFETIMES = 26;
  private static final int MAX_HEX_DIGITS = 32;

  /** The basic types by their letter, from "a". */
  private static final String[] BASIC_TYPES = {
    "i8", "bool", "char", "f64", "str", "f32", "", "u8", "isize", "usize", "", "i32", "u32", "i128",
    "u128", "_", "", "", "i16", "u16", "()", "...", "", "i64", "u64", "!"
  };

  private final Input input;
  private final StringBuilder out = new StringBuilder();
  private int steps;
  private int lifetimes;

  private RustV0Name(String afterPrefix) {
    this.input = new Input(afterPrefix);
  }

  /** The path without crate hashes or any suffix; empty if the symbol cannot be read. */
  static Optional<String> demangle(String symbol) {
    RustV0Name name = new RustV0Name(symbol.substring("_R".length()));
    try {
      name.path(true);
      if (Input.isUpper(name.input.peek())) {
        // The crate that instantiated a generic function.
        name.skipPath();
      }
      name.input.require(name.input.atEnd() || name.input.peek() == '.');
      return Optional.of(name.out.toString());
    } catch (UnreadableName e) {
      return Optional.empty();
    }
  }

  private void path(boolean inValue) {
    if (openPath(inValue)) {
      out.append('>');
    }
  }

  /** Returns whether the path ends in generic arguments, whose bracket is then still open. */
  private boolean openPath(boolean inValue) {
    enter();
    boolean open = false;
    char tag = input.next();
    switch (tag) {
      case 'C' -> {
        tagged("s");
        out.append(identifier());
      }
      case 'N' -> nested(inValue);
      case 'M', 'X', 'Y' -> implementation(tag);
      case 'I' -> {
        path(inValue);
        out.append(inValue ? "::<" : "<");
        list(", ", this::genericArgument);
        open = true;
      }
      case 'B' -> {
        int resume = followBackReference();
        open = openPath(inValue);
        input.seek(resume);
      }
      default -> throw new UnreadableName();
    }
    input.leave();
    return open;
  }

  private void skipPath() {
    int length = out.length();
    path(false);
    out.setLength(length);
  }

  private void nested(boolean inValue) {
    char namespace = input.next();
    path(inValue);
    long number = tagged("s");
    String name = identifier();
    if (Input.isLower(namespace)) {
      out.append(name.isEmpty() ? "" : "::").append(name);
      return;
    }
    input.require(Input.isUpper(namespace));
    out.append("::{");
    out.append(namespace == 'C' ? "closure" : namespace == 'S' ? "shim" : "" + namespace);
    out.append(name.isEmpty() ? "" : ":").append(name).append('#').append(number).append('}');
  }

  private void implementation(char tag) {
    if (tag != 'Y') {
      tagged("s");
      skipPath();
    }
    out.append('<');
    type();
    if (tag != 'M') {
      out.append(" as ");
      path(false);
    }
    out.append('>');
  }

  private void genericArgument() {
    if (input.accept("L")) {
      out.append(lifetime(base62()));
    } else if (input.accept("K")) {
      constant();
    } else {
      type();
    }
  }

  private void type() {
    if (input.peekIsAnyOf(0, "CNMXYI")) {
      path(false);
      return;
    }
    enter();
    char tag = input.next();
    switch (tag) {
      case 'R', 'Q' -> {
        long index = input.accept("L") ? base62() : 0;
        out.append(index == 0 ? "&" : "&" + lifetime(index) + " ").append(tag == 'Q' ? "mut " : "");
        type();
      }
      case 'P', 'O' -> {
        out.append(tag == 'P' ? "*const " : "*mut ");
        type();
      }
      case 'A', 'S' -> {
        out.append('[');
        type();
        if (tag == 'A') {
          out.append("; ");
          constant();
        }
        out.append(']');
      }
      case 'T' -> {
        out.append('(');
        int count = list(", ", this::type);
        out.append(count == 1 ? ",)" : ")");
      }
      case 'F' -> function();
      case 'D' -> traitObject();
      case 'B' -> {
        int resume = followBackReference();
        type();
        input.seek(resume);
      }
      default -> {
        input.require(Input.isLower(tag) && !BASIC_TYPES[tag - 'a'].isEmpty());
        out.append(BASIC_TYPES[tag - 'a']);
      }
    }
    input.leave();
  }

  private void function() {
    int outer = bindLifetimes();
    out.append(input.accept("U") ? "unsafe " : "");
    if (input.accept("K")) {
      String abi = input.accept("C") ? "C" : identifier().replace('_', '-');
      out.append("extern \"").append(abi).append("\" ");
    }
    out.append("fn(");
    list(", ", this::type);
    out.append(')');
    if (!input.accept("u")) {
      out.append(" -> ");
      type();
    }
    lifetimes = outer;
  }

  private void traitObject() {
    out.append("dyn ");
    int outer = bindLifetimes();
    list(" + ", this::trait);
    lifetimes = outer;
    input.expect("L");
    long index = base62();
    out.append(index == 0 ? "" : " + " + lifetime(index));
  }

  private void trait() {
    boolean open = openPath(false);
    while (input.accept("p")) {
      out.append(open ? ", " : "<").append(identifier()).append(" = ");
      type();
      open = true;
    }
    out.append(open ? ">" : "");
  }

  private void constant() {
    enter();
    if (input.accept("p")) {
      out.append('_');
    } else if (input.accept("B")) {
      int resume = followBackReference();
      constant();
      input.seek(resume);
    } else if (input.accept("b")) {
      input.require(input.sees("0_") || input.sees("1_"));
      out.append(input.take(2).equals("1_"));
    } else {
      input.require("ahijlmnostxy".indexOf(input.next()) >= 0);
      out.append(input.accept("n") ? "-" : "");
      StringBuilder digits = new StringBuilder("0");
      while (input.peekIsAnyOf(0, "0123456789abcdef") && digits.length() <= MAX_HEX_DIGITS) {
        digits.append(input.next());
      }
      input.expect("_");
      out.append(new BigInteger(digits.toString(), 16));
    }
    input.leave();
  }

  /**
   * Prints a {@code for<...>} if there is one, and returns how many lifetimes were bound before.
   */
  private int bindLifetimes() {
    int outer = lifetimes;
    long count = tagged("G");
    input.require(count >= 0 && count <= MAX_LIFETIMES - outer);
    for (int i = 0; i < count; i++) {
      lifetimes++;
      out.append(i == 0 ? "for<" : ", ").append(lifetime(1));
    }
    out.append(count > 0 ? "> " : "");
    return outer;
  }

  /** Lifetimes are counted back from the innermost; 0 is one that was erased. */
  private String lifetime(long index) {
    input.require(index >= 0 && index <= lifetimes);
    return index == 0 ? "'_" : "'" + (char) ('a' + lifetimes - index);
  }

  private int list(String separator, Runnable item) {
    int count = 0;
    for (; !input.accept("E"); count++) {
      out.append(count > 0 ? separator : "");
      item.run();
    }
    return count;
  }

  /** Moves to the earlier place that is referred to, and returns where to go on from. */
  private int followBackReference() {
    long target = base62();
    int resume = input.position();
    input.require(target >= 0 && target < resume);
    input.seek((int) target);
    return resume;
  }

  private String identifier() {
    int length = input.accept("0") ? 0 : input.number();
    input.accept("_");
    return input.take(length);
  }

  /** An optional number: 0 if its tag is absent. */
  private long tagged(String tag) {
    return input.accept(tag) ? base62() + 1 : 0;
  }

  private long base62() {
    long value = 0;
    boolean any = false;
    for (; !input.accept("_"); any = true) {
      int digit = BASE_62.indexOf(input.next());
      input.require(digit >= 0 && ++steps <= MAX_STEPS);
      value = value * BASE_62.length() + digit;
    }
    return any ? value + 1 : 0;
  }

  /** Back references can double a name at each step, so the work is counted. */
  private void enter() {
    input.enter();
    input.require(++steps <= MAX_STEPS && out.length() <= MAX_OUTPUT);
  }
}
