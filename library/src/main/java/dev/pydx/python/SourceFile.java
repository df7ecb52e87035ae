package dev.pydx.python;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The lines of a Python source file, in the encoding that it declares (PEP 263). */
final class SourceFile {
  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};
  private static final String CODING = "coding";
  private static final int MAX_COOKIE_LINE = 500;

  private final byte[] bytes;
  private final Charset charset;

  /** Where each line starts, as far as the file has been searched. */
  private int[] starts = new int[64];

  private int known = 1;

  SourceFile(byte[] bytes) {
    this.bytes = bytes;
    int mark = BYTE_ORDER_MARK.length;
    starts[0] =
        Arrays.equals(bytes, 0, Math.min(mark, bytes.length), BYTE_ORDER_MARK, 0, mark) ? mark : 0;
    this.charset = declaredCharset();
  }

  /** A line without its end, counted from 1 and cut at {@code limit} bytes. */
  Optional<String> line(int number, int limit) {
    return line(number, limit, charset);
  }

  private Optional<String> line(int number, int limit, Charset encoding) {
    while (known < number && starts[known - 1] < bytes.length) {
      int end = endOfLine(starts[known - 1]);
      boolean pair = end + 1 < bytes.length && bytes[end] == '\r' && bytes[end + 1] == '\n';
      starts = known < starts.length ? starts : Arrays.copyOf(starts, 2 * known);
      starts[known++] = end + (pair ? 2 : 1);
    }
    if (number < 1 || number > known || starts[number - 1] >= bytes.length) {
      return Optional.empty();
    }
    int start = starts[number - 1];
    return Optional.of(
        new String(bytes, start, Math.min(endOfLine(start) - start, limit), encoding));
  }

  private int endOfLine(int start) {
    int at = start;
    while (at < bytes.length && bytes[at] != '\n' && bytes[at] != '\r') {
      at++;
    }
    return at;
  }

  private Charset declaredCharset() {
    for (int number = 1; number <= 2; number++) {
      String line = line(number, MAX_COOKIE_LINE, ISO_8859_1).orElse("").strip();
      if (!line.isEmpty() && !line.startsWith("#")) {
        break;
      }
      int at = Math.max(line.indexOf(CODING + ":"), line.indexOf(CODING + "="));
      if (at >= 0) {
        return charsetAtStart(line.substring(at + CODING.length() + 1).strip());
      }
    }
    return UTF_8;
  }

  private static Charset charsetAtStart(String text) {
    int end = 0;
    while (end < text.length()
        && (Character.isLetterOrDigit(text.charAt(end)) || "-_.".indexOf(text.charAt(end)) >= 0)) {
      end++;
    }
    String name = text.substring(0, end).toLowerCase(Locale.ROOT);
    String dashed = name.replace('_', '-');
    if (dashed.startsWith("utf")) {
      return UTF_8;
    }
    // Java knows Python's names under one spelling or another; its "cp932" is IBM's.
    String windows = name.equals("cp932") || name.equals("cp949") ? "ms" + name.substring(2) : name;
    for (String spelling : List.of(windows, dashed, dashed.replace("-", ""))) {
      Charset charset = Charset.forName(spelling, null);
      if (charset != null) {
        return charset;
      }
    }
    return dashed.startsWith("latin-1") ? ISO_8859_1 : UTF_8;
  }
}
