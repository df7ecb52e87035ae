package dev.pydx.inspect.abort;

import dev.pydx.binary.Bytes;
import dev.pydx.target.Memory;
import java.util.Optional;

/** Reads a C string at an address that may hold anything. */
final class Text {
  static final int LONGEST = 4096;

  private static final int LONGEST_SHOWN = 500;
  private static final char NOT_UTF8 = 0xfffd;
  private static final char ESCAPE = 0x1b;

  private Text() {}

  /** Empty unless it is text. */
  static Optional<String> at(Memory memory, long address) {
    Bytes bytes = memory.readUpTo(address, LONGEST);
    String text = bytes.cString(0).strip();
    boolean sound =
        !text.isEmpty()
            && text.chars()
                .allMatch(
                    c -> c != NOT_UTF8 && (c >= ' ' || c == ESCAPE || Character.isWhitespace(c)));
    if (!sound) {
      return Optional.empty();
    }
    return Optional.of(
        text.length() > LONGEST_SHOWN ? text.substring(0, LONGEST_SHOWN) + "..." : text);
  }
}
