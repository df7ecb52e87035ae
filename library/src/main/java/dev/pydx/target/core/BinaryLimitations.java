package dev.pydx.target.core;

import dev.pydx.target.BinaryMatch;
import dev.pydx.target.Limitation;
import dev.pydx.target.ModuleLoader.Outcome;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Names the binaries of a core that could not be used, with one line for each cause. */
final class BinaryLimitations {
  private static final String SYSROOT_REMEDY =
      "; copy the originals from the machine that wrote the core into a folder, and pass it as"
          + " --sysroot";

  private BinaryLimitations() {}

  static List<Limitation> of(List<Outcome> outcomes, Optional<FileTime> coreWritten) {
    Set<String> missing = new LinkedHashSet<>();
    Set<String> pathless = new LinkedHashSet<>();
    Set<String> different = new LinkedHashSet<>();
    Set<String> unproven = new LinkedHashSet<>();
    Set<String> newer = new LinkedHashSet<>();
    for (Outcome outcome : outcomes) {
      if (!outcome.path().startsWith("/") && !outcome.match().proven()) {
        pathless.add(outcome.path());
      } else if (outcome.file().isEmpty()) {
        missing.add(outcome.path());
      } else if (outcome.match() == BinaryMatch.DIFFERENT) {
        different.add(name(outcome, outcome.file().get()));
      } else if (outcome.match() == BinaryMatch.UNPROVEN) {
        unproven.add(outcome.path());
      } else if (outcome.match() == BinaryMatch.SAME_CONTENTS && isNewer(outcome, coreWritten)) {
        newer.add(outcome.path());
      }
    }
    List<Limitation> all = new ArrayList<>();
    add(all, "missing", missing, SYSROOT_REMEDY);
    add(all, "not found, as the core has lost the path", pathless, SYSROOT_REMEDY);
    add(all, "not the one dumped, so not used", different, SYSROOT_REMEDY);
    add(
        all,
        "not used, as the core holds too little to identify the file",
        unproven,
        "; get a whole core with the default coredump_filter (0x33)");
    add(
        all,
        "used, but written after the core and without a build id, so its code may differ",
        newer,
        SYSROOT_REMEDY);
    return all;
  }

  private static String name(Outcome outcome, Path tried) {
    return tried.toString().equals(outcome.path())
        ? outcome.path()
        : tried + " (for " + outcome.path() + ")";
  }

  /** A copy in a sysroot is expected to be newer. */
  private static boolean isNewer(Outcome outcome, Optional<FileTime> coreWritten) {
    Path file = outcome.file().orElseThrow();
    return coreWritten.isPresent()
        && file.toString().equals(outcome.path())
        && file.toFile().lastModified() > coreWritten.get().toMillis();
  }

  private static void add(List<Limitation> all, String cause, Set<String> paths, String remedy) {
    if (!paths.isEmpty()) {
      all.add(new Limitation("binaries", cause + ": " + String.join(", ", paths) + remedy));
    }
  }
}
