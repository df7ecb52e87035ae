package dev.pydx.binary.demangle;

/**
 * The parsers of one name, whose productions refer to each other (Itanium C++ ABI, section 5.1,
 * "External Names").
 */
final class Grammar {
  private final Input input;
  private final Substitutions substitutions;
  private final SymbolParser symbols;
  private final NameParser names;
  private final TypeParser types;
  private final TemplateParser templates;
  private final ExpressionParser expressions;

  /**
   * Compilers write a dependent name such as {@code A::x} in two ways that no look-ahead can tell
   * apart: {@code sr1AE1x}, or with {@code oldScopes}, {@code sr1A1x}.
   */
  Grammar(String mangled, boolean oldScopes) {
    this.input = new Input(mangled);
    this.substitutions = new Substitutions(input);
    this.symbols = new SymbolParser(this, input);
    this.names = new NameParser(this, input);
    this.types = new TypeParser(this, input);
    this.templates = new TemplateParser(this, input);
    this.expressions = new ExpressionParser(this, input, oldScopes);
  }

  Input input() {
    return input;
  }

  Substitutions substitutions() {
    return substitutions;
  }

  SymbolParser symbols() {
    return symbols;
  }

  NameParser names() {
    return names;
  }

  TypeParser types() {
    return types;
  }

  TemplateParser templates() {
    return templates;
  }

  ExpressionParser expressions() {
    return expressions;
  }
}
