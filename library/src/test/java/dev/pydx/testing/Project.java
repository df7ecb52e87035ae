package dev.pydx.testing;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Where tests find the checkout, their programs and their tools. */
public final class Project {
  public static final Path ROOT = Path.of(System.getProperty("pydx.root"));
  public static final Path CACHE =
      Path.of(
          System.getenv()
              .getOrDefault("PYDX_CACHE", System.getProperty("user.home") + "/.cache/pydx"));

  private Project() {}

  /** A file under tests/programs. */
  public static Path program(String name) {
    return ROOT.resolve("tests/programs").resolve(name);
  }

  /** A tool on the PATH. Without it the test is skipped. */
  public static Path tool(String name) {
    return Arrays.stream(System.getenv("PATH").split(":"))
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseGet(() -> abort(name + " is not installed"));
  }

  /** An environment from tools/environments.txt. Without it the test is skipped. */
  public static Path environment(String name) {
    Path prefix = CACHE.resolve("envs").resolve(name);
    return Files.exists(prefix.resolve(".packages"))
        ? prefix
        : abort("environment " + name + " is not installed");
  }

  /** A new folder for build products that several tests share. It is deleted when they end. */
  public static Path scratch(String name) {
    try {
      Path folder = Files.createTempDirectory("pydx-" + name);
      Runtime.getRuntime().addShutdownHook(new Thread(() -> Command.of("rm", "-rf", folder).run()));
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
