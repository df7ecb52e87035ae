package dev.pydx.binary.demangle;

import dev.pydx.binary.demangle.Node.Kind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses {@code <name>} and its parts. */
final class NameParser {
  private static final String ANONYMOUS_NAMESPACE = "_GLOBAL__N";

  private final Grammar grammar;
  private final Input input;

  /** The last identifier outside template arguments, which a nameless class's destructor takes. */
  private String lastIdentifier = "";

  NameParser(Grammar grammar, Input input) {
    this.grammar = grammar;
    this.input = input;
  }

  Node name() {
    input.enter();
    if (input.accept("N")) {
      return input.leave(nested());
    }
    return input.leave(input.accept("Z") ? local() : unscoped());
  }

  /** Applies the template arguments that come next, if any do. */
  Node withArguments(Node name) {
    if (input.peek() != 'I') {
      return name;
    }
    String outside = lastIdentifier;
    Node template = Node.of(Kind.TEMPLATE, name, grammar.templates().arguments());
    lastIdentifier = outside;
    return template;
  }

  /** Parses a name in {@code scope}, and joins the two. */
  Node member(@Nullable Node scope) {
    Node name = unqualified(scope);
    while (input.accept("B")) {
      name = Node.of(Kind.TAGGED, identifier(), name);
    }
    return scope == null ? name : Node.of(Kind.NESTED, scope, name);
  }

  /** Parses the parts of a qualified name, up to and including the closing "E". */
  Node path(boolean substitutable) {
    Node path = null;
    while (!input.accept("E")) {
      if (path != null && input.accept("M")) {
        // What came before is a variable or member, in whose initialiser a lambda follows.
        continue;
      }
      if (path == null && input.peek() == 'S') {
        path = grammar.substitutions().read(true);
        input.require(input.peek() != 'E');
        continue;
      }
      if (path == null && (input.sees("Dt") || input.sees("DT"))) {
        path = grammar.types().decltype();
      } else if (path == null && input.peek() == 'T') {
        path = grammar.templates().parameter();
      } else {
        path = path != null && input.peek() == 'I' ? withArguments(path) : member(path);
      }
      if (substitutable && input.peek() != 'E') {
        grammar.substitutions().add(path);
      }
    }
    if (path == null) {
      throw new UnreadableName();
    }
    return path;
  }

  String identifier() {
    int length = input.number();
    input.require(length > 0);
    return input.take(length);
  }

  private Node unscoped() {
    if (input.peek() == 'S' && !input.sees("St")) {
      return withArguments(grammar.substitutions().read(false));
    }
    Node name = member(input.accept("St") ? Substitutions.STD : null);
    return input.peek() == 'I' ? withArguments(grammar.substitutions().add(name)) : name;
  }

  private Node nested() {
    String qualifiers = grammar.types().qualifiers() + grammar.types().referenceQualifier();
    Node name = path(true);
    return qualifiers.isEmpty() ? name : Node.of(Kind.METHOD, qualifiers, name);
  }

  private Node local() {
    Node function = grammar.symbols().scope();
    input.expect("E");
    if (input.accept("s")) {
      discriminator();
      return Node.of(Kind.LOCAL, function, Node.text("string literal"));
    }
    if (input.accept("d")) {
      Node argument = Node.text("{default arg#" + (input.index() + 1) + "}");
      function = Node.of(Kind.LOCAL, function, argument);
    }
    Node entity = name();
    discriminator();
    return entity.is(Kind.METHOD)
        ? Node.of(Kind.METHOD, entity.text(), Node.of(Kind.LOCAL, function, entity.child(0)))
        : Node.of(Kind.LOCAL, function, entity);
  }

  /** Tells apart entities of one name in a function. It is not shown. */
  private void discriminator() {
    if (input.sees("__") && Input.isDigit(input.peek(2))) {
      input.take(2);
      input.number();
      input.expect("_");
    } else if (input.peek() == '_' && Input.isDigit(input.peek(1))) {
      input.take(2);
    }
  }

  private Node unqualified(@Nullable Node scope) {
    if (Input.isDigit(input.peek())) {
      return sourceName();
    }
    if (input.accept("L")) {
      Node internal = sourceName();
      discriminator();
      return internal;
    }
    if (input.accept("Ut")) {
      return Node.text("{unnamed type#" + (input.index() + 1) + "}");
    }
    if (input.accept("Ul")) {
      return lambda();
    }
    if (input.accept("DC")) {
      return structuredBinding();
    }
    return scope != null && input.peekIsAnyOf(0, "CD") ? structor(scope) : operator();
  }

  private Node sourceName() {
    String identifier = identifier();
    lastIdentifier =
        identifier.startsWith(ANONYMOUS_NAMESPACE) ? "(anonymous namespace)" : identifier;
    return Node.name(lastIdentifier);
  }

  private Node structor(Node scope) {
    boolean destructor = input.next() == 'D';
    boolean inherited = !destructor && input.accept("I");
    input.require(input.peekIsAnyOf(0, destructor ? "01245" : "12345"));
    input.next();
    Node type = (inherited ? grammar.types().type() : scope).unqualified();
    String name = type.is(Kind.NAME) ? type.text() : lastIdentifier;
    input.require(!name.isEmpty());
    return Node.of(Kind.STRUCTOR, destructor ? "~" + name : name);
  }

  private Node lambda() {
    Node head = grammar.templates().declarations();
    Node parameters = grammar.types().parameters();
    input.expect("E");
    return Node.of(Kind.LAMBDA, Integer.toString(input.index() + 1), head, parameters);
  }

  private Node structuredBinding() {
    List<Node> names = new ArrayList<>();
    do {
      names.add(sourceName());
    } while (!input.accept("E"));
    return Node.between("[", Node.of(Kind.LIST, names), "]");
  }

  private Node operator() {
    input.accept("on");
    if (input.accept("cv")) {
      return Node.of(Kind.CONVERSION, grammar.types().conversionType());
    }
    if (input.accept("li")) {
      return Node.text("operator\"\" " + identifier());
    }
    String symbol = Operator.of(input.take(2)).symbol().strip();
    return Node.text((Input.isLower(symbol.charAt(0)) ? "operator " : "operator") + symbol);
  }
}
