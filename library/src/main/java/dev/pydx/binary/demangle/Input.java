package dev.pydx.binary.demangle;

/** A position in a mangled name, and the depth of the productions that are open there. */
final class Input {
  private static final int MAX_DEPTH = 256;
  private static final int MAX_DIGITS = 9;

  private final String text;
  private int position;
  private int depth;

  Input(String text) {
    this.text = text;
  }

  static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  static boolean isLower(char c) {
    return c >= 'a' && c <= 'z';
  }

  static boolean isUpper(char c) {
    return c >= 'A' && c <= 'Z';
  }

  int position() {
    return position;
  }

  void seek(int newPosition) {
    position = newPosition;
  }

  boolean atEnd() {
    return position >= text.length();
  }

  /** The next character, or NUL at the end. */
  char peek() {
    return peek(0);
  }

  char peek(int ahead) {
    return position + ahead < text.length() ? text.charAt(position + ahead) : '\0';
  }

  boolean peekIsAnyOf(int ahead, String characters) {
    return characters.indexOf(peek(ahead)) >= 0;
  }

  char next() {
    require(!atEnd());
    return text.charAt(position++);
  }

  boolean sees(String expected) {
    return text.startsWith(expected, position);
  }

  /** Moves past {@code expected} if it is next. */
  boolean accept(String expected) {
    boolean seen = sees(expected);
    position += seen ? expected.length() : 0;
    return seen;
  }

  void expect(String expected) {
    require(accept(expected));
  }

  String take(int length) {
    require(length <= text.length() - position);
    position += length;
    return text.substring(position - length, position);
  }

  /** The digits that come next, which may be none. */
  String digits() {
    int length = 0;
    while (isDigit(peek(length))) {
      length++;
    }
    return take(length);
  }

  int number() {
    String digits = digits();
    require(!digits.isEmpty() && digits.length() <= MAX_DIGITS);
    return Integer.parseInt(digits);
  }

  /** Reads "_" as 0, "0_" as 1, and so on. */
  int index() {
    int index = peek() == '_' ? 0 : number() + 1;
    expect("_");
    return index;
  }

  /** Opens a production that may contain itself. */
  void enter() {
    require(++depth <= MAX_DEPTH);
  }

  void leave() {
    depth--;
  }

  Node leave(Node result) {
    leave();
    return result;
  }

  void require(boolean condition) {
    if (!condition) {
      throw new UnreadableName();
    }
  }
}
