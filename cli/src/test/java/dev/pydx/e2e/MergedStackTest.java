package dev.pydx.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Child;
import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler;
import dev.pydx.testing.Compiler.Build;
import dev.pydx.testing.Cores;
import dev.pydx.testing.Project;
import dev.pydx.testing.Python;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Python and C call one another, and the program itself says in which order. */
class MergedStackTest {
  @TempDir Path folder;

  @ParameterizedTest
  @MethodSource("dev.pydx.testing.Python#all")
  void framesMergeInTheOrderOfTheCalls(Python python) {
    check(python, python.executable());
  }

  static List<Python> stripped() {
    return Python.some("2.7", "3.8", "3.10", "3.13", "3.14t", "3.15");
  }

  @ParameterizedTest
  @MethodSource("stripped")
  void theyDoSoWithNoSymbolsToo(Python python) throws IOException {
    Path copy = Files.createDirectories(folder.resolve("bin")).resolve("python");
    Command.of(Project.tool("strip"), "-o", copy, python.executable()).output();
    Files.createSymbolicLink(folder.resolve("lib"), python.prefix().resolve("lib"));
    check(python, copy);
  }

  private void check(Python python, Path executable) {
    Path relay = Compiler.extension("merge/relay.c", python, Build.STRIPPED);
    Command command =
        Command.of(executable, "-u", Project.program("merge/weave.py"))
            .env("PYTHONHOME", python.prefix())
            .env("PYTHONPATH", relay.getParent());
    try (Child child = Cores.enabled(command, folder).start()) {
      List<String> expected = List.of(child.readLine().split(" "));
      Processes.awaitState(child.pid(), "S");
      assertThat(order(child.pid())).as("live").isEqualTo(expected);
      assertThat(order(Cores.ofChild(child, folder))).as("core").isEqualTo(expected);
    }
  }

  /** The Python functions, with "C" for each frame of the extension. */
  private static List<String> order(Object target) {
    JsonNode report = Command.pydx("dump", "--native", "--json", target).run().expect(0).json();
    List<String> order = new ArrayList<>();
    for (JsonNode frame : Schema.valid(report).at("/threads/0/frames")) {
      if (frame.get("kind").asString().equals("python")) {
        order.add(frame.get("function").asString());
      } else if (frame.path("module").asString("").endsWith("/relay.so")) {
        order.add("C");
      }
    }
    return order;
  }
}
