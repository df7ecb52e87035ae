package dev.pydx.binary.demangle;

import dev.pydx.binary.demangle.Node.Kind;
import java.util.ArrayList;
import java.util.List;

/** Parses {@code <expression>}, as template arguments and {@code decltype} hold it. */
final class ExpressionParser {
  private final Grammar grammar;
  private final Input input;
  private final boolean oldScopes;

  ExpressionParser(Grammar grammar, Input input, boolean oldScopes) {
    this.grammar = grammar;
    this.input = input;
    this.oldScopes = oldScopes;
  }

  Node expression() {
    input.enter();
    Node expression;
    if (input.accept("L")) {
      expression = primary();
    } else if (input.peek() == 'T') {
      expression = grammar.templates().parameter();
    } else if (Input.isDigit(input.peek()) || input.sees("on")) {
      expression = grammar.names().withArguments(grammar.names().member(null));
    } else if (input.sees("fp") || (input.sees("fL") && Input.isDigit(input.peek(2)))) {
      expression = functionParameter();
    } else if (input.accept("u")) {
      Node name = Node.name(grammar.names().identifier());
      Node arguments = Node.of(Kind.LIST, grammar.templates().argumentsUpToEnd());
      expression = Node.sequence(name, Node.between("(", arguments, ")"));
    } else {
      expression = operation(input.take(2));
    }
    return input.leave(expression);
  }

  private Node operation(String code) {
    return switch (code) {
      case "sr" -> dependentName();
      case "gs" -> Node.between("::", expression(), "");
      case "dn" -> Node.between("~", type(), "");
      case "sp" -> Node.of(Kind.EXPANSION, expression());
      case "sZ" -> Node.of(Kind.PACK_SIZE, expression());
      case "sP" ->
          Node.of(Kind.PACK_SIZE, Node.of(Kind.PACK, grammar.templates().argumentsUpToEnd()));
      case "st" -> Node.between("sizeof (", type(), ")");
      case "at" -> Node.between("alignof (", type(), ")");
      case "ti" -> Node.between("typeid (", type(), ")");
      case "te" -> Node.between("typeid (", expression(), ")");
      case "nx" -> Node.between("noexcept(", expression(), ")");
      case "tr" -> Node.text("throw");
      case "il" -> Node.between("{", listUpTo("E"), "}");
      case "tl" -> Node.sequence(type(), Node.between("{", listUpTo("E"), "}"));
      case "di" -> Node.sequence(Node.between(".", grammar.names().member(null), "="), operand());
      case "cv" -> conversion();
      case "sc" -> cast("static_cast<");
      case "dc" -> cast("dynamic_cast<");
      case "cc" -> cast("const_cast<");
      case "rc" -> cast("reinterpret_cast<");
      case "cl" -> call();
      case "ix" -> Node.sequence(operand(), Node.between("[", expression(), "]"));
      case "qu" -> Node.sequence(operand(), Node.between("?", operand(), " : "), operand());
      case "gt" -> Node.between("(", Node.sequence(operand(), Node.text(">"), operand()), ")");
      case "ad" -> addressOf(expression());
      case "nw", "na" -> allocation();
      case "fl", "fr", "fL", "fR" -> fold(code);
      default -> plainOperation(code);
    };
  }

  private Node plainOperation(String code) {
    Operator operator = Operator.of(code);
    Node symbol = Node.text(operator.symbol());
    if (operator.operands() == 2) {
      return Node.sequence(operand(), symbol, operand());
    }
    boolean postfix = (code.equals("pp") || code.equals("mm")) && !input.accept("_");
    return postfix ? Node.sequence(operand(), symbol) : Node.sequence(symbol, operand());
  }

  private Node dependentName() {
    Node scope = !oldScopes && Input.isDigit(input.peek()) ? grammar.names().path(false) : type();
    return grammar.names().withArguments(grammar.names().member(scope));
  }

  private Node functionParameter() {
    if (input.accept("fpT")) {
      return Node.name("this");
    }
    if (input.accept("fL")) {
      input.number();
      input.expect("p");
    } else {
      input.expect("fp");
    }
    grammar.types().qualifiers();
    return Node.name("{parm#" + (input.index() + 1) + "}");
  }

  private Node conversion() {
    Node type = Node.between("(", type(), ")");
    return Node.sequence(
        type, input.accept("_") ? Node.between("(", listUpTo("E"), ")") : operand());
  }

  private Node cast(String opening) {
    return Node.sequence(Node.between(opening, type(), ">("), expression(), Node.text(")"));
  }

  private Node call() {
    Node callee = expression();
    Node name = callee.is(Kind.FUNCTION) ? callee.child(0) : callee;
    return Node.sequence(Node.of(Kind.OPERAND, name), Node.between("(", listUpTo("E"), ")"));
  }

  /** A member function without qualifiers goes by its name alone. */
  private static Node addressOf(Node subject) {
    boolean byName =
        subject.is(Kind.FUNCTION)
            && subject.child(0).is(Kind.NESTED)
            && subject.child(1).child(2).isText("");
    return Node.between("&", Node.of(Kind.OPERAND, byName ? subject.child(0) : subject), "");
  }

  private Node allocation() {
    Node placement = listUpTo("_");
    Node start =
        placement.children().isEmpty() ? Node.text("new ") : Node.between("new (", placement, ") ");
    Node type = type();
    if (input.accept("pi")) {
      return Node.sequence(start, type, Node.between("(", listUpTo("E"), ")"));
    }
    return Node.sequence(start, type, input.accept("E") ? Node.EMPTY : expression());
  }

  private Node fold(String code) {
    String symbol = Operator.of(input.take(2)).symbol();
    return switch (code) {
      case "fl" -> Node.between("(..." + symbol, operand(), ")");
      case "fr" -> Node.between("(", operand(), symbol + "...)");
      default ->
          Node.sequence(
              Node.between("(", operand(), symbol + "..." + symbol), operand(), Node.text(")"));
    };
  }

  /** A literal, or the name of a function or variable. */
  private Node primary() {
    Node primary;
    if (input.accept("_Z") || input.accept("Z")) {
      primary = grammar.symbols().subject();
    } else {
      Node type = type();
      String sign = input.accept("n") ? "-" : "";
      int length = 0;
      while (Input.isDigit(input.peek(length)) || Input.isLower(input.peek(length))) {
        length++;
      }
      primary = literal(type, sign + input.take(length));
    }
    input.expect("E");
    return primary;
  }

  private Node literal(Node type, String value) {
    if (value.isEmpty()) {
      input.require(type.isText(BuiltinTypes.NULL_POINTER));
      return type;
    }
    if (type.isText("bool") && (value.equals("0") || value.equals("1"))) {
      return Node.text(value.equals("1") ? "true" : "false");
    }
    return switch (type.is(Kind.TEXT) ? type.text() : "") {
      case "int" -> Node.text(value);
      case "unsigned int" -> Node.text(value + "u");
      case "long" -> Node.text(value + "l");
      case "unsigned long" -> Node.text(value + "ul");
      case "long long" -> Node.text(value + "ll");
      case "unsigned long long" -> Node.text(value + "ull");
      case "float", "double", "long double", "__float128" ->
          Node.between("(", type, ")[" + value + "]");
      default -> Node.between("(", type, ")" + value);
    };
  }

  private Node listUpTo(String end) {
    List<Node> expressions = new ArrayList<>();
    while (!input.accept(end)) {
      expressions.add(expression());
    }
    return Node.of(Kind.LIST, expressions);
  }

  private Node operand() {
    return Node.of(Kind.OPERAND, expression());
  }

  private Node type() {
    return grammar.types().type();
  }
}
