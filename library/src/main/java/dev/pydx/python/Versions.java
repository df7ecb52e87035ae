package dev.pydx.python;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.pydx.binary.Bytes;
import java.util.Optional;

/** The forms in which a version of CPython stands in memory. */
final class Versions {
  private static final int MAX_BANNER = 250;
  private static final int MAX_TEXT = 16;
  private static final int MAX_DIGITS = 3;

  private Versions() {}

  /** Decodes {@code PY_VERSION_HEX}. */
  static Optional<PythonVersion> ofHex(long hex) {
    int serial = (int) hex & 0xf;
    String suffix =
        switch (((int) hex >> 4) & 0xf) {
          case 0xa -> "a" + serial;
          case 0xb -> "b" + serial;
          case 0xc -> "rc" + serial;
          case 0xf -> "";
          default -> null;
        };
    long major = hex >>> 24;
    return suffix == null || major < 3 || major > 9
        ? Optional.empty()
        : Optional.of(
            new PythonVersion(
                (int) major, ((int) hex >> 16) & 0xff, ((int) hex >> 8) & 0xff, suffix));
  }

  /** Parses all of a text such as "3.9.0rc1+". */
  static Optional<PythonVersion> parse(String text) {
    int[] numbers = new int[3];
    int at = 0;
    for (int i = 0; i < numbers.length; i++) {
      int end = skipDigits(text, at);
      if (end == at || end - at > MAX_DIGITS || (i < 2 && !text.startsWith(".", end))) {
        return Optional.empty();
      }
      numbers[i] = Integer.parseInt(text, at, end, 10);
      at = i < 2 ? end + 1 : end;
    }
    int level = text.startsWith("rc", at) ? 2 : 0;
    level = text.startsWith("a", at) || text.startsWith("b", at) ? 1 : level;
    String rest = text.substring(level == 0 ? at : skipDigits(text, at + level));
    return rest.isEmpty() || rest.equals("+")
        ? Optional.of(new PythonVersion(numbers[0], numbers[1], numbers[2], text.substring(at)))
        : Optional.empty();
  }

  /** Finds what {@code Py_GetVersion} wrote to its static buffer: "3.9.2 (date) [compiler]". */
  static Optional<PythonVersion> inBanner(Bytes data) {
    for (int at = 0; at + Long.BYTES <= data.size(); at += Long.BYTES) {
      if (startsVersion(data.u16(at))) {
        String banner = textAt(data, at, MAX_BANNER);
        int space = banner.indexOf(' ');
        if (space > 0 && banner.indexOf('(') > space && banner.indexOf('[') > space) {
          Optional<PythonVersion> version = parse(banner.substring(0, space));
          if (version.isPresent()) {
            return version;
          }
        }
      }
    }
    return Optional.empty();
  }

  /**
   * Finds {@code PY_VERSION} among string constants, if only one of them can be it. The linker may
   * have made it the tail of a path that ends in the version.
   */
  static Optional<PythonVersion> amongConstants(Bytes data) {
    Optional<PythonVersion> whole = amongConstants(data, "\0");
    return whole.isPresent() ? whole : amongConstants(data, "/-");
  }

  private static Optional<PythonVersion> amongConstants(Bytes data, String before) {
    Optional<PythonVersion> found = Optional.empty();
    for (int at = 1; at + Short.BYTES <= data.size(); at++) {
      if (startsVersion(data.u16(at)) && before.indexOf(data.u8(at - 1)) >= 0) {
        Optional<PythonVersion> version =
            parse(textAt(data, at, MAX_TEXT)).filter(Versions::canBePython);
        if (version.isPresent()) {
          if (found.isPresent() && !found.equals(version)) {
            return Optional.empty();
          }
          found = version;
        }
      }
    }
    return found;
  }

  /** Leaves out the versions of what is linked in, such as "3.2.0" of Unicode. */
  private static boolean canBePython(PythonVersion version) {
    return version.major() == 2
        ? version.minor() == 7
        : version.minor() >= 6 && version.minor() < 20;
  }

  private static boolean startsVersion(int twoBytes) {
    return twoBytes == ('3' | ('.' << Byte.SIZE)) || twoBytes == ('2' | ('.' << Byte.SIZE));
  }

  private static String textAt(Bytes data, int at, int limit) {
    String text =
        new String(data.slice(at, Math.min(limit, data.size() - at)).toArray(), ISO_8859_1);
    int end = text.indexOf(0);
    return end < 0 ? text : text.substring(0, end);
  }

  private static int skipDigits(String text, int start) {
    int at = start;
    while (at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
      at++;
    }
    return at;
  }
}
