package dev.pydx.binary.demangle;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/**
 * Rust's legacy mangling: a C++ nested name whose last part is a hash, with punctuation escaped
 * (rustc, rustc_symbol_mangling/src/legacy.rs).
 */
final class RustLegacyName {
  private static final int HASH_DIGITS = 16;
  private static final int MAX_CODE_POINT_DIGITS = 6;

  private RustLegacyName() {}

  /** The path without its hash or any suffix; empty if the symbol is not of this form. */
  static Optional<String> demangle(String symbol) {
    Input input = new Input(symbol);
    if (!symbol.contains("17h") || !input.accept("_ZN")) {
      return Optional.empty();
    }
    try {
      List<String> parts = new ArrayList<>();
      while (!input.accept("E")) {
        parts.add(input.take(input.number()));
      }
      input.require(parts.size() > 1 && isHash(parts.removeLast()));
      input.require(input.atEnd() || input.peek() == '.');
      parts.replaceAll(RustLegacyName::unescape);
      return Optional.of(String.join("::", parts));
    } catch (UnreadableName e) {
      return Optional.empty();
    }
  }

  private static boolean isHash(String part) {
    return part.length() == HASH_DIGITS + 1 && part.charAt(0) == 'h' && isHex(part.substring(1));
  }

  private static boolean isHex(String digits) {
    for (int i = 0; i < digits.length(); i++) {
      if (!HexFormat.isHexDigit(digits.charAt(i))) {
        return false;
      }
    }
    return !digits.isEmpty();
  }

  private static String unescape(String part) {
    StringBuilder text = new StringBuilder();
    // An identifier cannot start with an escape, so an underscore is put before one.
    int at = part.startsWith("_$") ? 1 : 0;
    while (at < part.length()) {
      if (part.startsWith("..", at)) {
        text.append("::");
        at += 2;
      } else if (part.charAt(at) == '$') {
        int end = part.indexOf('$', at + 1);
        if (end < 0) {
          throw new UnreadableName();
        }
        text.appendCodePoint(escaped(part.substring(at + 1, end)));
        at = end + 1;
      } else {
        text.append(part.charAt(at++));
      }
    }
    return text.toString();
  }

  private static int escaped(String code) {
    return switch (code) {
      case "SP" -> '@';
      case "BP" -> '*';
      case "RF" -> '&';
      case "LT" -> '<';
      case "GT" -> '>';
      case "LP" -> '(';
      case "RP" -> ')';
      case "C" -> ',';
      default -> codePoint(code);
    };
  }

  private static int codePoint(String code) {
    String digits = code.startsWith("u") ? code.substring(1) : "";
    int value =
        digits.length() <= MAX_CODE_POINT_DIGITS && isHex(digits)
            ? HexFormat.fromHexDigits(digits)
            : -1;
    if (!Character.isValidCodePoint(value) || Character.isISOControl(value)) {
      throw new UnreadableName();
    }
    return value;
  }
}
