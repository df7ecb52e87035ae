package dev.pydx.render;

/** Text for a terminal. Whatever is added stays text: control characters are spelled out. */
public final class Lines {
  private static final int WIDTH = 100;

  private final StringBuilder text = new StringBuilder();

  /** One line in which nothing can move the cursor or reorder what is shown. */
  public static String escape(String line) {
    int plain = 0;
    while (plain < line.length() && line.charAt(plain) >= ' ' && line.charAt(plain) <= '~') {
      plain++;
    }
    if (plain == line.length()) {
      return line;
    }
    StringBuilder escaped = new StringBuilder();
    line.codePoints().forEach(point -> appendEscaped(escaped, point));
    return escaped.toString();
  }

  private static void appendEscaped(StringBuilder out, int point) {
    switch (Character.getType(point)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR -> {
        String digits = Integer.toHexString(point);
        int width = point <= 0xff ? 2 : point <= 0xffff ? 4 : 8;
        out.append(width == 2 ? "\\x" : width == 4 ? "\\u" : "\\U");
        out.repeat('0', width - digits.length()).append(digits);
      }
      default -> out.appendCodePoint(point);
    }
  }

  void add(String line) {
    text.append(escape(line)).append('\n');
  }

  /** Adds prose, broken between words, with its later lines indented past the prefix. */
  void wrap(String prefix, String prose) {
    StringBuilder line = new StringBuilder(prefix);
    for (String word : prose.split(" ", -1)) {
      if (line.length() > prefix.length() && line.length() + word.length() > WIDTH) {
        add(line.toString().stripTrailing());
        line.setLength(0);
        line.repeat(' ', prefix.length());
      }
      line.append(word).append(' ');
    }
    add(line.toString().stripTrailing());
  }

  /** Ends a paragraph. */
  void blank() {
    int length = text.length();
    if (length > 1 && text.charAt(length - 2) != '\n') {
      text.append('\n');
    }
  }

  @Override
  public String toString() {
    return text.toString().stripTrailing() + "\n";
  }
}
