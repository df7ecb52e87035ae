package dev.pydx.binary.demangle;

import dev.pydx.binary.demangle.Node.Kind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Replaces each template parameter with its argument, and expands packs. The parser cannot do it: a
 * substitution repeats a parameter by its position, which means another argument in another
 * function. Substitutions can also double a name at each step, so the work is counted.
 */
final class TemplateBinder {
  private static final int MAX_STEPS = 200_000;
  private static final int MAX_DEPTH = 512;
  private static final int WHOLE_PACK = -1;

  /** The arguments of a function, or for a lambda the declarations of its parameters. */
  private record Scope(List<Node> arguments, boolean lambda, @Nullable Scope outer) {}

  private int steps;
  private int depth;
  private int packIndex = WHOLE_PACK;

  private TemplateBinder() {}

  static Node bind(Node tree) {
    return new TemplateBinder().bind(tree, null);
  }

  private Node bind(Node node, @Nullable Scope scope) {
    enter();
    Node bound =
        switch (node.kind()) {
          case PARAMETER -> argument(node, scope);
          case FUNCTION -> function(node, scope);
          case TEMPLATE -> template(node, scope);
          case LAMBDA -> children(node, new Scope(node.child(0).children(), true, scope));
          case EXPANSION -> expansion(node.child(0), scope);
          case PACK_SIZE -> packSize(node.child(0), scope);
          case POINTER -> collapseReferences(children(node, scope));
          case QUALIFIED -> mergeQualifiers(children(node, scope));
          case OPERAND -> operand(node.child(0), bind(node.child(0), scope));
          default -> children(node, scope);
        };
    depth--;
    return bound;
  }

  private Node children(Node node, @Nullable Scope scope) {
    if (node.children().isEmpty()) {
      return node;
    }
    List<Node> bound = new ArrayList<>(node.children().size());
    for (Node child : node.children()) {
      bound.add(bind(child, scope));
    }
    return new Node(node.kind(), node.text(), bound);
  }

  private Node function(Node function, @Nullable Scope scope) {
    Node entity = function.child(0).entity();
    Scope inner =
        entity.is(Kind.TEMPLATE) ? new Scope(entity.child(1).children(), false, scope) : scope;
    return Node.of(Kind.FUNCTION, bind(function.child(0), scope), bind(function.child(1), inner));
  }

  /** The type in a conversion operator's name refers to the arguments that follow the name. */
  private Node template(Node template, @Nullable Scope scope) {
    Node arguments = template.child(1);
    Scope forName =
        template.unqualified().is(Kind.CONVERSION)
            ? new Scope(arguments.children(), false, scope)
            : scope;
    return Node.of(Kind.TEMPLATE, bind(template.child(0), forName), bind(arguments, scope));
  }

  private Node argument(Node parameter, @Nullable Scope scope) {
    int index = Integer.parseInt(parameter.text());
    if (scope != null && scope.lambda()) {
      List<Node> declared = scope.arguments();
      return index < declared.size()
          ? declared.get(index).children().getLast()
          : Node.text("auto:" + (index + 1));
    }
    if (scope == null || index >= scope.arguments().size()) {
      throw new UnreadableName();
    }
    Node argument = scope.arguments().get(index);
    if (argument.is(Kind.PACK) && packIndex != WHOLE_PACK) {
      if (packIndex >= argument.children().size()) {
        throw new UnreadableName();
      }
      argument = argument.child(packIndex);
    }
    return bindAt(WHOLE_PACK, argument, scope.outer());
  }

  private Node expansion(Node pattern, @Nullable Scope scope) {
    Node pack = findPack(pattern, scope);
    if (pack == null) {
      return Node.sequence(operand(pattern, bind(pattern, scope)), Node.text("..."));
    }
    List<Node> elements = new ArrayList<>();
    for (int i = 0; i < pack.children().size(); i++) {
      elements.add(bindAt(i, pattern, scope));
    }
    return Node.of(Kind.PACK, elements);
  }

  private Node packSize(Node subject, @Nullable Scope scope) {
    Node bound = bindAt(WHOLE_PACK, subject, scope);
    if (!bound.is(Kind.PACK)) {
      return Node.between("sizeof...(", bound, ")");
    }
    int size = 0;
    for (Node element : bound.children()) {
      size += element.is(Kind.PACK) ? element.children().size() : 1;
    }
    return Node.text(Integer.toString(size));
  }

  private Node bindAt(int index, Node node, @Nullable Scope scope) {
    int outerIndex = packIndex;
    packIndex = index;
    Node bound = bind(node, scope);
    packIndex = outerIndex;
    return bound;
  }

  private @Nullable Node findPack(Node node, @Nullable Scope scope) {
    if (scope == null || scope.lambda() || node.is(Kind.EXPANSION) || node.is(Kind.LAMBDA)) {
      return null;
    }
    if (node.is(Kind.PARAMETER)) {
      int index = Integer.parseInt(node.text());
      boolean pack = index < scope.arguments().size() && scope.arguments().get(index).is(Kind.PACK);
      return pack ? scope.arguments().get(index) : null;
    }
    enter();
    Node pack = null;
    for (int i = 0; pack == null && i < node.children().size(); i++) {
      pack = findPack(node.child(i), scope);
    }
    depth--;
    return pack;
  }

  /** A reference to a reference is one reference, and an rvalue one only if both are. */
  private static Node collapseReferences(Node outer) {
    Node inner = outer.child(0);
    if (!isReference(outer) || !isReference(inner)) {
      return outer;
    }
    return Node.of(Kind.POINTER, outer.text().equals("&") ? "&" : inner.text(), inner.child(0));
  }

  private static boolean isReference(Node type) {
    return type.is(Kind.POINTER) && type.text().startsWith("&");
  }

  /** An argument may bring a qualifier that its parameter has too. An array's are its element's. */
  private static Node mergeQualifiers(Node outer) {
    Node inner = outer.child(0);
    if (inner.is(Kind.ARRAY)) {
      Node element = mergeQualifiers(Node.of(Kind.QUALIFIED, outer.text(), inner.child(0)));
      return Node.of(Kind.ARRAY, element, inner.child(1));
    }
    if (!inner.is(Kind.QUALIFIED)) {
      return outer;
    }
    String own = inner.text();
    for (String qualifier : outer.text().strip().split(" ")) {
      own = own.replace(" " + qualifier, "");
    }
    return Node.of(Kind.QUALIFIED, own + outer.text(), inner.child(0));
  }

  private static Node operand(Node written, Node bound) {
    boolean braced = written.is(Kind.SEQUENCE) && endsInBrace(written);
    return written.is(Kind.NAME) || written.is(Kind.NESTED) || braced
        ? bound
        : Node.between("(", bound, ")");
  }

  private static boolean endsInBrace(Node sequence) {
    Node last = sequence.children().getLast();
    return last.isText("}") || (last.is(Kind.SEQUENCE) && last.children().getLast().isText("}"));
  }

  private void enter() {
    if (++steps > MAX_STEPS || ++depth > MAX_DEPTH) {
      throw new UnreadableName();
    }
  }
}
