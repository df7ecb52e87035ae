package dev.pydx.binary.demangle;

import dev.pydx.binary.demangle.Node.Kind;
import java.util.ArrayList;
import java.util.List;

/** Parses {@code <type>}. */
final class TypeParser {
  private final Grammar grammar;
  private final Input input;

  TypeParser(Grammar grammar, Input input) {
    this.grammar = grammar;
    this.input = input;
  }

  Node type() {
    boolean extended = input.peek() == 'D';
    String builtin =
        extended ? BuiltinTypes.extended(input.peek(1)) : BuiltinTypes.of(input.peek());
    if (!builtin.isEmpty()) {
      input.take(extended ? 2 : 1);
      return Node.text(builtin);
    }
    if (input.accept("DF")) {
      return sizedFloat();
    }
    input.enter();
    if (input.peek() == 'S' && !input.sees("St")) {
      Node earlier = grammar.substitutions().read(false);
      return input.leave(input.peek() == 'I' ? add(withArguments(earlier)) : earlier);
    }
    return input.leave(add(compound()));
  }

  /** In {@code operator T*<int>}, the arguments that follow the parameter are the operator's. */
  Node conversionType() {
    int indirections = 0;
    while (input.peekIsAnyOf(indirections, "PROKVr")) {
      indirections++;
    }
    if (input.peek(indirections) != 'T') {
      return type();
    }
    input.enter();
    if (indirections == 0) {
      return input.leave(add(grammar.templates().parameter()));
    }
    String qualifiers = qualifiers();
    Node type =
        qualifiers.isEmpty()
            ? Node.of(Kind.POINTER, pointerSymbol(input.next()), conversionType())
            : Node.of(Kind.QUALIFIED, qualifiers, conversionType());
    return input.leave(add(type));
  }

  /** The parameter types of a function, up to whatever closes them. */
  Node parameters() {
    List<Node> types = new ArrayList<>();
    do {
      types.add(type());
    } while (!input.atEnd()
        && !input.peekIsAnyOf(0, "E.")
        && !input.sees("RE")
        && !input.sees("OE"));
    boolean none = types.size() == 1 && types.getFirst().isText("void");
    return Node.of(Kind.LIST, none ? List.of() : types);
  }

  String qualifiers() {
    String restricted = input.accept("r") ? " restrict" : "";
    String changing = input.accept("V") ? " volatile" : "";
    return (input.accept("K") ? " const" : "") + changing + restricted;
  }

  String referenceQualifier() {
    return input.peekIsAnyOf(0, "RO") ? " " + pointerSymbol(input.next()) : "";
  }

  Node decltype() {
    input.take(2);
    Node expression = grammar.expressions().expression();
    input.expect("E");
    return Node.between("decltype (", expression, ")");
  }

  private Node compound() {
    String qualifiers = qualifiers();
    if (input.peek() == 'F' || (input.peek() == 'D' && input.peekIsAnyOf(1, "oOwx"))) {
      return function(qualifiers);
    }
    if (!qualifiers.isEmpty()) {
      return Node.of(Kind.QUALIFIED, qualifiers, type());
    }
    char code = input.peek();
    if (Input.isDigit(code) || input.peekIsAnyOf(0, "NZS")) {
      return grammar.names().name();
    }
    if (code == 'T') {
      return parameterOrElaborated();
    }
    if (input.sees("Dt") || input.sees("DT")) {
      return decltype();
    }
    return switch (input.next()) {
      case 'P', 'R', 'O' -> Node.of(Kind.POINTER, pointerSymbol(code), type());
      case 'C' -> Node.between("", type(), " _Complex");
      case 'G' -> Node.between("", type(), " _Imaginary");
      case 'A' -> {
        Node dimension = dimension();
        yield Node.of(Kind.ARRAY, type(), dimension);
      }
      case 'M' -> {
        Node owner = type();
        yield Node.of(Kind.MEMBER_POINTER, type(), owner);
      }
      case 'u' -> withArguments(Node.name(grammar.names().identifier()));
      case 'U' -> {
        Node qualifier = withArguments(Node.name(grammar.names().identifier()));
        yield Node.sequence(type(), Node.text(" "), qualifier);
      }
      case 'D' -> input.accept("p") ? Node.of(Kind.EXPANSION, type()) : vector();
      default -> throw new UnreadableName();
    };
  }

  private Node parameterOrElaborated() {
    if (input.accept("Ts") || input.accept("Tu") || input.accept("Te")) {
      return grammar.names().name();
    }
    Node parameter = grammar.templates().parameter();
    return input.peek() == 'I' ? withArguments(add(parameter)) : parameter;
  }

  private Node function(String qualifiers) {
    Node exceptions = exceptionSpecification();
    String transaction = input.accept("Dx") ? " transaction_safe" : "";
    input.expect("F");
    input.accept("Y");
    Node result = type();
    Node parameters = parameters();
    Node trailer = Node.between(transaction, exceptions, qualifiers + referenceQualifier());
    input.expect("E");
    return Node.of(Kind.FUNCTION_TYPE, result, parameters, trailer);
  }

  private Node exceptionSpecification() {
    Node specification;
    if (input.accept("DO")) {
      specification = Node.between(" noexcept(", grammar.expressions().expression(), ")");
    } else if (input.accept("Dw")) {
      specification = Node.between(" throw(", parameters(), ")");
    } else {
      return input.accept("Do") ? Node.text(" noexcept") : Node.EMPTY;
    }
    input.expect("E");
    return specification;
  }

  private Node vector() {
    input.expect("v");
    input.accept("_");
    Node dimension = dimension();
    return Node.sequence(type(), Node.between(" __vector(", dimension, ")"));
  }

  private Node dimension() {
    Node dimension =
        input.peek() == '_' || Input.isDigit(input.peek())
            ? Node.text(input.digits())
            : grammar.expressions().expression();
    input.expect("_");
    return dimension;
  }

  private Node sizedFloat() {
    if (input.accept("16b")) {
      return Node.text("std::bfloat16_t");
    }
    String name = "_Float" + input.number();
    if (input.accept("x")) {
      return Node.text(name + "x");
    }
    input.expect("_");
    return Node.text(name);
  }

  private static String pointerSymbol(char code) {
    return switch (code) {
      case 'P' -> "*";
      case 'R' -> "&";
      default -> "&&";
    };
  }

  private Node withArguments(Node name) {
    return grammar.names().withArguments(name);
  }

  private Node add(Node type) {
    return grammar.substitutions().add(type);
  }
}
