package dev.pydx.binary.demangle;

import dev.pydx.binary.demangle.Node.Kind;
import java.util.ArrayList;
import java.util.List;

/** The earlier parts of a name that later ones refer to (ABI section 5.1.10, "Compression"). */
final class Substitutions {
  static final Node STD = Node.name("std");

  private static final int RADIX = 36;
  private static final String CHARACTERS = "char, std::char_traits<char>";

  private final Input input;
  private final List<Node> seen = new ArrayList<>();

  Substitutions(Input input) {
    this.input = input;
  }

  Node add(Node node) {
    seen.add(node);
    return node;
  }

  /** Reads a {@code <substitution>}; {@code inScope} if a member's name follows it. */
  Node read(boolean inScope) {
    input.expect("S");
    if (Input.isLower(input.peek())) {
      char code = input.next();
      // A constructor is named after the template, so its class cannot go by a typedef.
      return standard(code, inScope && input.peekIsAnyOf(0, "CD"));
    }
    int number = -1;
    while (!input.accept("_")) {
      char digit = input.next();
      input.require((Input.isDigit(digit) || Input.isUpper(digit)) && number < seen.size());
      number = Math.max(number, 0) * RADIX + Character.digit(digit, RADIX);
    }
    input.require(number + 1 < seen.size());
    return seen.get(number + 1);
  }

  private static Node standard(char code, boolean inFull) {
    return switch (code) {
      case 't' -> STD;
      case 'a' -> inStd("allocator");
      case 'b' -> inStd("basic_string");
      case 's' -> typedef("string", CHARACTERS + ", std::allocator<char>", inFull);
      case 'i' -> typedef("istream", CHARACTERS, inFull);
      case 'o' -> typedef("ostream", CHARACTERS, inFull);
      case 'd' -> typedef("iostream", CHARACTERS, inFull);
      default -> throw new UnreadableName();
    };
  }

  private static Node typedef(String name, String arguments, boolean inFull) {
    return inFull
        ? Node.of(Kind.TEMPLATE, inStd("basic_" + name), Node.of(Kind.LIST, Node.text(arguments)))
        : inStd(name);
  }

  private static Node inStd(String name) {
    return Node.of(Kind.NESTED, STD, Node.name(name));
  }
}
