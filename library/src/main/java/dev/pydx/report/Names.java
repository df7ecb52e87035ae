package dev.pydx.report;

import java.util.Locale;

/** How values are spelled in reports. */
public final class Names {
  private Names() {}

  /** NULL_DEREFERENCE is "null-dereference". */
  public static String of(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public static String hex(long value) {
    return "0x" + Long.toHexString(value);
  }

  /** The last part of a path. */
  public static String file(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  /** As in "1 frame" and "3 frames". */
  public static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }
}
