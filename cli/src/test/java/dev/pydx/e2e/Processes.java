package dev.pydx.e2e;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.pydx.testing.Command;
import dev.pydx.testing.Project;
import dev.pydx.testing.Python;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** What the tests of tracing share. */
final class Processes {
  static final Path PYDX = Project.ROOT.resolve("pydx");

  private Processes() {}

  /** The words that run one of the Python programs in tests/programs/control. */
  static List<Object> python(String program, Object... arguments) {
    Path script = Project.program("control/" + program);
    return List.of(Python.DEBIAN.executable(), script, List.of(arguments));
  }

  /** Runs a command as another user, in {@code folder}, where "checkout/pydx" is pydx. */
  static Command asNobody(Path folder, Object... command) {
    assumeTrue(status(ProcessHandle.current().pid(), "Uid").startsWith("0\t"), "needs root");
    return Command.of(Project.tool("unshare"), "--mount", Project.program("control/as_nobody"))
        .args(folder, Project.ROOT, System.getProperty("java.home"))
        .args(command);
  }

  /** A field of /proc/PID/status. */
  static String status(Object pid, String field) {
    try {
      return Files.readAllLines(Path.of("/proc/" + pid + "/status")).stream()
          .filter(line -> line.startsWith(field + ":"))
          .map(line -> line.substring(field.length() + 1).strip())
          .findFirst()
          .orElseThrow();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void kill(String signal, Object pid) {
    Command.of("bash", "-c", "kill -" + signal + " " + pid).output();
  }

  static void awaitState(Object pid, String letter) {
    await(() -> status(pid, "State").startsWith(letter));
  }

  static void await(BooleanSupplier condition) {
    long deadline = System.nanoTime() + Duration.ofMinutes(2).toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("the awaited state never came");
      }
      LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
    }
  }
}
