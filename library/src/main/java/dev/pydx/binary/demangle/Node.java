package dev.pydx.binary.demangle;

import java.util.List;

/** A part of a C++ name. Its kind says what the text and the children mean. */
record Node(Kind kind, String text, List<Node> children) {
  enum Kind {
    /** An identifier. */
    NAME,
    /** Any other fixed text. */
    TEXT,
    /** The children, one after the other. */
    SEQUENCE,
    /** The children, with commas between them. */
    LIST,
    /** A scope, and a name in it. */
    NESTED,
    /** A function, and a name in it. */
    LOCAL,
    /** A name and its LIST of arguments. */
    TEMPLATE,
    /** A name; the text is its ABI tag. */
    TAGGED,
    /** A constructor or destructor, named by the text. */
    STRUCTOR,
    /** The type that a conversion operator gives. */
    CONVERSION,
    /** A LIST of template parameters and a LIST of parameters; the text is its number. */
    LAMBDA,
    /** A member function's name; the text is its qualifiers. */
    METHOD,
    /** A name and its FUNCTION_TYPE. */
    FUNCTION,
    /** The result, which may be {@link Node#EMPTY}, a LIST of parameters, and what follows them. */
    FUNCTION_TYPE,
    /** The type pointed to; the text is "*", "&amp;" or "&amp;&amp;". */
    POINTER,
    /** The member's type, and its class. */
    MEMBER_POINTER,
    /** The element's type, and the dimension. */
    ARRAY,
    /** A type; the text is its qualifiers, each after a space. */
    QUALIFIED,
    /** A template parameter; the text is its index. */
    PARAMETER,
    /** The arguments that one template parameter stands for. */
    PACK,
    /** A pattern that is repeated for each argument of the pack in it. */
    EXPANSION,
    /** The operand of {@code sizeof...}. */
    PACK_SIZE,
    /** An expression inside another, in parentheses unless it is a name. */
    OPERAND
  }

  static final Node EMPTY = text("");

  static Node name(String identifier) {
    return new Node(Kind.NAME, identifier, List.of());
  }

  static Node text(String text) {
    return new Node(Kind.TEXT, text, List.of());
  }

  static Node of(Kind kind, Node... children) {
    return new Node(kind, "", List.of(children));
  }

  static Node of(Kind kind, List<Node> children) {
    return new Node(kind, "", children);
  }

  static Node of(Kind kind, String text, Node... children) {
    return new Node(kind, text, List.of(children));
  }

  static Node sequence(Node... parts) {
    return of(Kind.SEQUENCE, parts);
  }

  static Node between(String before, Node node, String after) {
    return sequence(text(before), node, text(after));
  }

  boolean is(Kind other) {
    return kind == other;
  }

  boolean isText(String expected) {
    return kind == Kind.TEXT && text.equals(expected);
  }

  Node child(int index) {
    return children.get(index);
  }

  /** For a name inside a function, that name; else this one. */
  Node entity() {
    Node entity = this;
    while (entity.is(Kind.LOCAL)) {
      entity = entity.child(1);
    }
    return entity;
  }

  /** The last part of a name, without its scope, template arguments and ABI tags. */
  Node unqualified() {
    Node last = this;
    while (last.is(Kind.NESTED)
        || last.is(Kind.LOCAL)
        || last.is(Kind.TEMPLATE)
        || last.is(Kind.TAGGED)) {
      last = last.child(last.is(Kind.NESTED) || last.is(Kind.LOCAL) ? 1 : 0);
    }
    return last;
  }
}
