package dev.pydx.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Real core files. */
public final class Cores {
  private Cores() {}

  /** Makes a command leave a kernel core in {@code folder}, with the kernel's default filter. */
  public static Command enabled(Command command, Path folder) {
    try {
      String pattern = Files.readAllLines(Path.of("/proc/sys/kernel/core_pattern")).getFirst();
      assumeTrue(pattern.matches("core[^/]*"), "core_pattern sends kernel cores elsewhere");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String setup = "ulimit -c unlimited; echo 0x33 >/proc/self/coredump_filter; exec \"$@\"";
    return command.under("bash", "-c", setup, "-").in(folder);
  }

  /** Runs a command that crashes, and returns its kernel core. */
  public static Path ofCrash(Command command, Path folder) {
    return find(folder, enabled(command, folder).run());
  }

  /** Ends a child that was started with {@link #enabled} by SIGABRT, and returns its core. */
  public static Path ofChild(Child child, Path folder) {
    Command.of("bash", "-c", "kill -ABRT " + child.pid()).output();
    child.awaitExit();
    return find(folder, child.finish());
  }

  /** Writes a core of a running child with gdb, and leaves the child running. */
  public static Path gcore(Child child, Path folder) {
    Path core = folder.resolve("gcore." + child.pid());
    Command.of(Project.tool("gdb"), "-nx", "-batch", "-readnever", "-p", child.pid())
        .args("-ex", "gcore " + core)
        .output();
    return core;
  }

  private static Path find(Path folder, Result result) {
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> file.getFileName().toString().startsWith("core"))
          .findFirst()
          .orElseThrow(() -> new AssertionError("no core from " + result));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
