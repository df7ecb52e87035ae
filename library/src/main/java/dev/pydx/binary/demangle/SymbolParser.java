package dev.pydx.binary.demangle;

import dev.pydx.binary.demangle.Node.Kind;
import java.util.ArrayList;
import java.util.List;

/** Parses {@code <mangled-name>}, {@code <encoding>} and {@code <special-name>}. */
final class SymbolParser {
  private final Grammar grammar;
  private final Input input;

  SymbolParser(Grammar grammar, Input input) {
    this.grammar = grammar;
    this.input = input;
  }

  /** With {@code nameOnly}, the type and suffixes are checked and then dropped. */
  Node symbol(boolean nameOnly) {
    input.expect("_Z");
    Node encoding = encoding();
    List<Node> parts = new ArrayList<>(List.of(encoding));
    while (input.peek() == '.') {
      parts.add(Node.text(" [clone " + cloneSuffix() + "]"));
    }
    if (nameOnly) {
      return encoding.is(Kind.FUNCTION) ? encoding.child(0) : encoding;
    }
    return Node.of(Kind.SEQUENCE, parts);
  }

  Node encoding() {
    input.enter();
    return input.leave(input.peekIsAnyOf(0, "TG") ? special() : functionOrData());
  }

  /** An encoding as part of another name, where a function's result would only confuse. */
  Node scope() {
    Node encoding = encoding();
    return encoding.is(Kind.FUNCTION) ? withoutResult(encoding) : encoding;
  }

  /** An encoding that another symbol is about. */
  Node subject() {
    Node encoding = encoding();
    return encoding.is(Kind.FUNCTION) && encoding.child(0).is(Kind.LOCAL)
        ? withoutResult(encoding)
        : encoding;
  }

  private static Node withoutResult(Node function) {
    Node type = function.child(1);
    return Node.of(
        Kind.FUNCTION,
        function.child(0),
        Node.of(Kind.FUNCTION_TYPE, Node.EMPTY, type.child(1), type.child(2)));
  }

  private Node functionOrData() {
    Node name = grammar.names().name();
    if (input.atEnd() || input.peekIsAnyOf(0, "E.")) {
      return name;
    }
    Node qualifiers = Node.EMPTY;
    if (name.is(Kind.METHOD)) {
      qualifiers = Node.text(name.text());
      name = name.child(0);
    }
    Node last = name.unqualified();
    boolean hasResult =
        name.entity().is(Kind.TEMPLATE) && !last.is(Kind.STRUCTOR) && !last.is(Kind.CONVERSION);
    Node result = hasResult ? grammar.types().type() : Node.EMPTY;
    Node parameters = grammar.types().parameters();
    return Node.of(
        Kind.FUNCTION, name, Node.of(Kind.FUNCTION_TYPE, result, parameters, qualifiers));
  }

  private Node special() {
    if (input.sees("Th") || input.sees("Tv")) {
      input.next();
      String what = input.peek() == 'h' ? "non-virtual thunk to " : "virtual thunk to ";
      callOffset();
      return titled(what, subject());
    }
    return switch (input.take(2)) {
      case "TV" -> titled("vtable for ", grammar.types().type());
      case "TT" -> titled("VTT for ", grammar.types().type());
      case "TI" -> titled("typeinfo for ", grammar.types().type());
      case "TS" -> titled("typeinfo name for ", grammar.types().type());
      case "TH" -> titled("TLS init function for ", grammar.names().name());
      case "TW" -> titled("TLS wrapper function for ", grammar.names().name());
      case "TA" -> titled("template parameter object for ", grammar.templates().argument());
      case "TC" -> constructionTable();
      case "Tc" -> {
        callOffset();
        callOffset();
        yield titled("covariant return thunk to ", subject());
      }
      case "GV" -> titled("guard variable for ", grammar.names().name());
      case "GA" -> titled("hidden alias for ", subject());
      case "GR" -> {
        Node name = grammar.names().name();
        int number = input.atEnd() ? 0 : input.index();
        yield titled("reference temporary #" + number + " for ", name);
      }
      case "GT" -> {
        boolean inside = input.accept("t");
        input.require(inside || input.accept("n"));
        yield titled((inside ? "" : "non-") + "transaction clone for ", subject());
      }
      default -> throw new UnreadableName();
    };
  }

  private Node constructionTable() {
    Node derived = grammar.types().type();
    offset();
    Node base = grammar.types().type();
    return Node.sequence(Node.between("construction vtable for ", base, "-in-"), derived);
  }

  private void callOffset() {
    if (!input.accept("h")) {
      input.expect("v");
      offset();
    }
    offset();
  }

  private void offset() {
    input.accept("n");
    input.require(!input.digits().isEmpty());
    input.expect("_");
  }

  /** What an optimiser adds to a copy of a function, such as ".cold" or ".constprop.0". */
  private String cloneSuffix() {
    int length = 1;
    while (Input.isLower(input.peek(length))
        || Input.isDigit(input.peek(length))
        || input.peek(length) == '_') {
      length++;
    }
    input.require(length > 1);
    StringBuilder suffix = new StringBuilder(input.take(length));
    while (input.peek() == '.' && Input.isDigit(input.peek(1))) {
      suffix.append(input.next()).append(input.digits());
    }
    return suffix.toString();
  }

  private static Node titled(String title, Node subject) {
    return Node.sequence(Node.text(title), subject);
  }
}
