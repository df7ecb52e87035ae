package dev.pydx.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Builds and runs the libraries under tests/programs/native. */
public final class NativePrograms {
  private static final String READ = "0 ";

  /** A futex call that waits with no timeout, unlike a wait for the GIL. */
  private static final String ENDLESS_WAIT = "202 \\S+ \\S+ \\S+ 0x0 .*";

  private NativePrograms() {}

  /** Builds libcase.so; {@code flags} are separated by spaces. */
  public static Path library(String source, String flags) {
    return Compiler.build(
        "native/" + source, "libcase.so", "-shared", "-fPIC", List.of(flags.split(" ")));
  }

  /** Moves a library's symbols and DWARF to {@code debug}, with or without a link to it. */
  public static void split(Path library, Path debug, boolean link) throws IOException {
    Files.createDirectories(debug.getParent());
    Command.of("objcopy", "--only-keep-debug", library, debug).output();
    Command.of(
            "objcopy",
            "--strip-all",
            link ? List.of("--add-gnu-debuglink=" + debug) : List.of(),
            library)
        .output();
  }

  /** Calls a function of a library from Python. */
  public static Command call(Path library, String function) {
    return Python.DEBIAN.command("-S", Project.program("native/call.py"), library, function);
  }

  /** The number of the line that ends in the comment "line: NAME". */
  public static int line(String source, String name) {
    try {
      List<String> lines = Files.readAllLines(Project.program("native/" + source));
      String marked =
          lines.stream()
              .filter(text -> text.contains("line: " + name + " "))
              .findFirst()
              .orElseThrow();
      return lines.indexOf(marked) + 1;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A copy of a core that names its files as if it came from another machine. */
  public static Path withoutBinaries(Path core) {
    try {
      String bytes = Files.readString(core, ISO_8859_1);
      String moved = bytes.replace("\0/usr/", "\0/usx/").replace("/libcase.so\0", "/libgone.so\0");
      return Files.writeString(core.resolveSibling("moved"), moved, ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits until the main thread is reading, and every other one waits for a lock. */
  public static void awaitBlocked(Child child) {
    Instant deadline = Instant.now().plus(Duration.ofMinutes(2));
    while (!isBlocked(child.pid())) {
      assertThat(Instant.now()).as("the time by which all threads block").isBefore(deadline);
    }
  }

  private static boolean isBlocked(int pid) {
    Path main = Path.of("/proc/" + pid + "/task/" + pid);
    try (Stream<Path> tasks = Files.list(main.getParent())) {
      for (Path task : tasks.toList()) {
        String call = Files.readString(task.resolve("syscall")).strip();
        if (!(task.equals(main) ? call.startsWith(READ) : call.matches(ENDLESS_WAIT))) {
          return false;
        }
      }
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
