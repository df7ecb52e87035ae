package dev.pydx.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Command;
import dev.pydx.testing.Project;
import dev.pydx.testing.Python;
import dev.pydx.testing.Staged;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

class GreenletTest {
  @TempDir Path folder;

  static List<Python> withGreenlet() {
    return Python.some("3.8", "3.11", "3.12", "3.13", "3.14", "3.14t", "debian");
  }

  static List<Python> withGevent() {
    return Python.some("3.8", "3.11", "3.13", "3.14", "debian");
  }

  static List<Python> withShims() {
    return Python.some("3.12", "3.14");
  }

  static List<Python> switching() {
    return Python.some("3.8", "3.11", "3.13", "3.14t", "debian");
  }

  /** Debian's Python borrows the packages of the environment of its version. */
  private Staged start(Python python, String scene) {
    Path program = Project.program("tasks/greenlets.py");
    Command command =
        python.equals(Python.DEBIAN)
            ? python
                .command(program, scene)
                .env(
                    "PYTHONPATH",
                    Project.environment("gevent3.11").resolve("lib/python3.11/site-packages"))
            : Command.of(
                Project.environment("gevent" + python).resolve("bin/python"), program, scene);
    return Staged.start(command, folder);
  }

  @ParameterizedTest
  @MethodSource("withGreenlet")
  void suspendedGreenletsAreAsTheInterpreterSeesThemLiveAndInACore(Python python) {
    try (Staged program = start(python, "plain")) {
      TaskDump.of(program.pid()).assertAgreesWith(program, "greenlet");
      TaskDump.of(program.core()).assertAgreesWith(program, "greenlet");
    }
  }

  @ParameterizedTest
  @MethodSource("withGevent")
  void geventsGreenletsAndItsHubAreShown(Python python) {
    try (Staged program = start(python, "with_gevent")) {
      TaskDump.of(program.pid()).assertAgreesWith(program, "greenlet");
    }
  }

  @Test
  void aProcessWithNoSuspendedGreenletHasNoTasksAndNoNote() {
    try (Staged program = start(Python.DEBIAN, "idle")) {
      TaskDump dump = TaskDump.of(program.pid());
      assertThat(dump.json().path("tasks").isArray()).isTrue();
      assertThat(dump.tasks()).isEmpty();
      assertThat(dump.skipped()).isEmpty();
    }
  }

  @ParameterizedTest
  @MethodSource("withShims")
  void aChainIsFollowedThroughTheCStackThatWasSavedOnTheHeap(Python python) {
    try (Staged program = start(python, "shims")) {
      TaskDump.of(program.pid()).assertAgreesWith(program, "greenlet");
    }
  }

  @ParameterizedTest
  @MethodSource("switching")
  void fastSwitchingGivesOnlyStacksThatExistAndNoFinding(Python python) {
    try (Staged program = start(python, "busy")) {
      TaskDump dump = TaskDump.diagnosis(program.pid(), 0);
      assertThat(dump.json().path("findings")).isEmpty();
      List<JsonNode> whole =
          dump.tasks().stream()
              .filter(task -> task.path("end").asString().equals("complete"))
              .toList();
      assertThat(whole).hasSizeBetween(19, 22);
      for (JsonNode task : whole) {
        assertThat(String.join(" ", PythonDump.functions(task)))
            .matches("park( recurse){4} spin|park( through_c){4} spin|busy <module>");
      }
    }
  }
}
