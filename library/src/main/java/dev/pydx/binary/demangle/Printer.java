package dev.pydx.binary.demangle;

import dev.pydx.binary.demangle.Node.Kind;

/**
 * Writes a tree whose parameters are bound. A C++ type is written around what it declares, as in
 * {@code void (*name)(int)}, so each has a part before and a part after.
 */
final class Printer {
  private static final int MAX_OUTPUT = 1 << 17;

  private final StringBuilder out = new StringBuilder();

  private Printer() {}

  static String print(Node tree) {
    Printer printer = new Printer();
    printer.whole(tree);
    return printer.out.toString();
  }

  private void whole(Node node) {
    before(node);
    after(node);
  }

  private void before(Node node) {
    switch (node.kind()) {
      case NAME, TEXT, STRUCTOR -> write(node.text());
      case SEQUENCE -> {
        for (Node part : node.children()) {
          whole(part);
        }
      }
      case LIST, PACK -> list(node);
      case NESTED, LOCAL -> {
        whole(node.child(0));
        enclosed("::", node.child(1), "");
      }
      case TEMPLATE -> template(node);
      case TAGGED -> enclosed("", node.child(0), "[abi:" + node.text() + "]");
      case METHOD -> enclosed("", node.child(0), node.text());
      case CONVERSION -> enclosed("operator ", node.child(0), "");
      case LAMBDA -> lambda(node);
      case FUNCTION -> {
        before(node.child(1));
        whole(node.child(0));
        after(node.child(1));
      }
      case FUNCTION_TYPE -> {
        before(node.child(0));
        write(node.child(0).isText("") || hasPartAfter(node.child(0)) ? "" : " ");
      }
      case POINTER -> {
        openDeclarator(node.child(0), "(* ");
        write(node.text());
      }
      case MEMBER_POINTER -> {
        openDeclarator(node.child(0), " ");
        enclosed(last() == '(' ? "" : " ", node.child(1), "::*");
      }
      case ARRAY -> before(node.child(0));
      case QUALIFIED -> {
        before(node.child(0));
        // A qualifier that a template applies to a function type has no effect.
        write(node.child(0).is(Kind.FUNCTION_TYPE) ? "" : node.text());
      }
      case PARAMETER, EXPANSION, PACK_SIZE, OPERAND -> throw new UnreadableName();
    }
  }

  private void after(Node node) {
    switch (node.kind()) {
      case FUNCTION_TYPE -> {
        enclosed("(", node.child(1), ")");
        whole(node.child(2));
        after(node.child(0));
      }
      case POINTER, MEMBER_POINTER -> {
        write(bindsTighter(node.child(0)) ? ")" : "");
        after(node.child(0));
      }
      case ARRAY -> {
        enclosed(last() == ']' ? "[" : " [", node.child(1), "]");
        after(node.child(0));
      }
      case QUALIFIED -> after(node.child(0));
      default -> {}
    }
  }

  /** A space precedes the parenthesis of a function's declarator, except after {@code tight}. */
  private void openDeclarator(Node pointee, String tight) {
    before(pointee);
    if (bindsTighter(pointee)) {
      write(pointee.is(Kind.ARRAY) || tight.indexOf(last()) < 0 ? " (" : "(");
    }
  }

  private static boolean bindsTighter(Node type) {
    Node plain = type.is(Kind.QUALIFIED) ? type.child(0) : type;
    return plain.is(Kind.FUNCTION_TYPE) || plain.is(Kind.ARRAY);
  }

  private static boolean hasPartAfter(Node type) {
    Node inner = type;
    while (inner.is(Kind.POINTER) || inner.is(Kind.MEMBER_POINTER) || inner.is(Kind.QUALIFIED)) {
      inner = inner.child(0);
    }
    return bindsTighter(inner);
  }

  private void template(Node template) {
    whole(template.child(0));
    write(last() == '<' ? " <" : "<");
    Node arguments = template.child(1);
    whole(arguments);
    // c++filt keeps two closing brackets apart, unless an empty pack stood between them.
    write(last() == '>' && !endsInEmptyPack(arguments) ? " >" : ">");
  }

  private static boolean endsInEmptyPack(Node list) {
    Node last = list;
    while ((last.is(Kind.LIST) || last.is(Kind.PACK)) && !last.children().isEmpty()) {
      last = last.children().getLast();
    }
    return last.is(Kind.PACK);
  }

  private void lambda(Node lambda) {
    write("{lambda");
    if (!lambda.child(0).children().isEmpty()) {
      enclosed("<", lambda.child(0), ">");
    }
    enclosed("(", lambda.child(1), ")#" + lambda.text() + "}");
  }

  /** An empty pack takes no comma. */
  private void list(Node list) {
    int start = out.length();
    for (Node item : list.children()) {
      int end = out.length();
      write(end > start ? ", " : "");
      int itemStart = out.length();
      whole(item);
      if (out.length() == itemStart) {
        out.setLength(end);
      }
    }
  }

  private void enclosed(String opening, Node node, String closing) {
    write(opening);
    whole(node);
    write(closing);
  }

  private char last() {
    return out.isEmpty() ? '\0' : out.charAt(out.length() - 1);
  }

  private void write(String text) {
    if (out.length() + text.length() > MAX_OUTPUT) {
      throw new UnreadableName();
    }
    out.append(text);
  }
}
