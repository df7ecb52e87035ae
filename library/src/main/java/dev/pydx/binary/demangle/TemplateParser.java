package dev.pydx.binary.demangle;

import dev.pydx.binary.demangle.Node.Kind;
import java.util.ArrayList;
import java.util.List;

/** Parses template arguments and parameters. */
final class TemplateParser {
  private final Grammar grammar;
  private final Input input;

  TemplateParser(Grammar grammar, Input input) {
    this.grammar = grammar;
    this.input = input;
  }

  Node arguments() {
    input.expect("I");
    return Node.of(Kind.LIST, argumentsUpToEnd());
  }

  List<Node> argumentsUpToEnd() {
    List<Node> arguments = new ArrayList<>();
    while (!input.accept("E")) {
      arguments.add(argument());
    }
    return arguments;
  }

  Node argument() {
    input.enter();
    if (seesDeclaration()) {
      // Clang declares the parameter where overloads could otherwise collide. It is not shown.
      declaration(0);
    }
    Node argument;
    if (input.accept("X")) {
      argument = grammar.expressions().expression();
      input.expect("E");
    } else if (input.accept("J") || input.accept("I")) {
      argument = Node.of(Kind.PACK, argumentsUpToEnd());
    } else {
      argument = input.peek() == 'L' ? grammar.expressions().expression() : grammar.types().type();
    }
    return input.leave(argument);
  }

  Node parameter() {
    input.expect("T");
    return Node.of(Kind.PARAMETER, Integer.toString(input.index()));
  }

  /** The template head of a lambda: for each parameter, what it is and then its made-up name. */
  Node declarations() {
    List<Node> declarations = new ArrayList<>();
    while (seesDeclaration()) {
      declarations.add(declaration(declarations.size()));
    }
    return Node.of(Kind.LIST, declarations);
  }

  private boolean seesDeclaration() {
    return input.peek() == 'T' && input.peekIsAnyOf(1, "ynktp");
  }

  private Node declaration(int index) {
    boolean pack = input.accept("Tp");
    input.require(seesDeclaration());
    input.enter();
    String code = input.take(2);
    Node sort =
        switch (code) {
          case "Ty" -> Node.text("typename");
          case "Tk" -> grammar.names().name();
          case "Tn" -> grammar.types().type();
          case "Tt" -> templateTemplate();
          default -> throw new UnreadableName();
        };
    String prefix = code.equals("Tn") ? "$N" : code.equals("Tt") ? "$TT" : "$T";
    return input.leave(
        Node.sequence(sort, Node.text(pack ? "... " : " "), Node.name(prefix + index)));
  }

  private Node templateTemplate() {
    List<Node> sorts = new ArrayList<>();
    for (Node declaration : declarations().children()) {
      sorts.add(Node.between("", declaration.child(0), declaration.child(1).text().strip()));
    }
    input.expect("E");
    return Node.between("template<", Node.of(Kind.LIST, sorts), "> class");
  }
}
