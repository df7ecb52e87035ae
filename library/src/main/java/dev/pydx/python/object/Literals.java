package dev.pydx.python.object;

import java.math.BigDecimal;
import java.math.MathContext;

/** Writes values as Python's {@code repr} does. */
final class Literals {
  private static final int FIRST_PLAIN_EXPONENT = -4;
  private static final int LAST_PLAIN_EXPONENT = 15;

  private Literals() {}

  static String ofFloat(double value) {
    if (Double.isNaN(value)) {
      return "nan";
    }
    String sign = Math.copySign(1, value) < 0 ? "-" : "";
    if (Double.isInfinite(value)) {
      return sign + "inf";
    }
    BigDecimal shortest = shortest(Math.abs(value));
    int exponent = shortest.precision() - shortest.scale() - 1;
    if (exponent >= FIRST_PLAIN_EXPONENT && exponent <= LAST_PLAIN_EXPONENT) {
      return sign + shortest.toPlainString() + (shortest.scale() > 0 ? "" : ".0");
    }
    return sign
        + shortest.movePointLeft(exponent).stripTrailingZeros().toPlainString()
        + (exponent < 0 ? "e-" : "e+")
        + (Math.abs(exponent) < 10 ? "0" : "")
        + Math.abs(exponent);
  }

  /** Java prints at least two digits even where one would do. */
  private static BigDecimal shortest(double value) {
    BigDecimal printed = BigDecimal.valueOf(value);
    BigDecimal oneDigit = printed.round(new MathContext(1));
    return (oneDigit.doubleValue() == value ? oneDigit : printed).stripTrailingZeros();
  }

  /** Quotes text; with {@code asciiOnly}, as for bytes, all else is escaped. */
  static String quoted(String text, boolean asciiOnly) {
    char quote = text.indexOf('\'') >= 0 && text.indexOf('"') < 0 ? '"' : '\'';
    StringBuilder out = new StringBuilder().append(quote);
    for (int point : text.codePoints().toArray()) {
      if (point == quote || point == '\\') {
        out.append('\\').append((char) point);
      } else if (point == '\n' || point == '\r' || point == '\t') {
        out.append(point == '\n' ? "\\n" : point == '\r' ? "\\r" : "\\t");
      } else if (printable(point) && (point <= '~' || !asciiOnly)) {
        out.appendCodePoint(point);
      } else {
        String hex = Integer.toHexString(point);
        int digits = point <= 0xff ? 2 : point <= 0xffff ? 4 : 8;
        out.append(digits == 2 ? "\\x" : digits == 4 ? "\\u" : "\\U");
        out.repeat('0', digits - hex.length()).append(hex);
      }
    }
    return out.append(quote).toString();
  }

  private static boolean printable(int point) {
    return switch (Character.getType(point)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.PRIVATE_USE,
          Character.UNASSIGNED,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          false;
      case Character.SPACE_SEPARATOR -> point == ' ';
      default -> true;
    };
  }
}
