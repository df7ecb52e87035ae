package dev.pydx.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Command;
import dev.pydx.testing.Cores;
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

class AsyncioTasksTest {
  @TempDir Path folder;

  static List<Python> withTasks() {
    return Python.some(
        "3.8", "3.9", "3.10", "3.11", "3.12", "3.13", "3.13t", "3.14.3", "3.14", "3.14t", "3.15",
        "debian");
  }

  static List<Python> main() {
    return Python.some("3.8", "3.11", "3.13", "3.14t", "debian");
  }

  static Command scene(Python python, Object... arguments) {
    return python.command(Project.program("tasks/scenes.py")).args(arguments);
  }

  private Staged chains(Python python) {
    return Staged.start(python.command(Project.program("tasks/chains.py")), folder);
  }

  @ParameterizedTest
  @MethodSource("withTasks")
  void tasksAreAsTheInterpreterSeesThemLiveAndInACore(Python python) {
    try (Staged program = chains(python)) {
      TaskDump.of(program.pid()).assertAgreesWith(program, "asyncio");
      TaskDump.of(program.core()).assertAgreesWith(program, "asyncio");
    }
  }

  @Test
  void aCoreShowsTasksAndTheirLocalsWithoutItsBinaries() {
    try (Staged program = chains(Python.DEBIAN)) {
      TaskDump dump =
          new TaskDump(PythonDump.withoutBinaries(program.core(), "--tasks", "--locals").json());
      dump.assertAgreesWith(program, "asyncio");
      assertThat(dump.task("deep").path("frames").get(3).path("locals").path("secret").asString())
          .isEqualTo("'depth 2'");
    }
  }

  @Test
  void aCaptureHoldsTheTasks() {
    try (Staged program = chains(new Python("3.14"))) {
      Path capture = folder.resolve("capture");
      Command.pydx("capture", program.pid(), "-o", capture).output();
      TaskDump.of(capture).assertAgreesWith(program, "asyncio");
    }
  }

  @Test
  void identicalTasksAreFoldedInTextAndAbsentUnlessAskedFor() {
    try (Staged program = Staged.start(scene(Python.DEBIAN, "many", 20_000), folder)) {
      assertThat(Command.pydx("dump", "--tasks", program.pid()).output())
          .contains("20000 tasks: \"worker 0\", \"worker 1\"", "and 19992 more")
          .contains("await asyncio.Event().wait()")
          .hasSizeLessThan(10_000);
      assertThat(PythonDump.of(program.pid()).json().has("tasks")).isFalse();
    }
  }

  @Test
  void aLongRingOfTasksIsShownInOneLine() {
    try (Staged program = Staged.start(scene(Python.DEBIAN, "ring", 20_000), folder)) {
      assertThat(Command.pydx("dump", "--tasks", program.pid()).output())
          .contains("Await cycle: \"link 0\" -> \"link 1\" -> ", "19992 more -> \"link 0\"\n")
          .hasSizeLessThan(10_000);
    }
  }

  @Test
  void aChainThatGoesThroughAnObjectWithoutFramesIsMarkedAsIncomplete() {
    try (Staged program = Staged.start(scene(Python.DEBIAN, "opaque"), folder)) {
      TaskDump dump = TaskDump.of(program.pid());
      assertThat(PythonDump.functions(dump.task("opaque"))).containsExactly("outer");
      assertThat(dump.task("opaque").path("end").asString()).isEqualTo("unreadable");
      assertThat(dump.skipped()).singleElement().asString().contains("Polite");
    }
  }

  @ParameterizedTest
  @MethodSource("main")
  void aBusyLoopGivesOnlyChainsThatItHasAndNoFinding(Python python) {
    try (Staged program = Staged.start(scene(python, "busy"), folder)) {
      Processes.await(() -> showsMain(TaskDump.diagnosis(program.pid(), 0)));
    }
  }

  @Test
  void aLoopThatIsNotHeldStillGivesOnlyChainsThatItHas() {
    try (Staged program = Staged.start(scene(Python.DEBIAN, "busy", 0.001), folder)) {
      Processes.await(() -> showsMain(TaskDump.of(program.pid(), "--nonblocking")));
    }
  }

  /** Requires only chains that the busy program has. A torn set of tasks may lack any of them. */
  private static boolean showsMain(TaskDump dump) {
    assertThat(dump.json().path("findings")).isEmpty();
    for (JsonNode task : dump.tasks()) {
      assertThat(task.has("cycle")).isFalse();
      if (!task.path("state").asString().equals("running")) {
        assertThat(String.join(" ", PythonDump.functions(task)))
            .matches("(((__sleep0 )?sleep )?leaf )?branch|churn|wait forever main|");
      }
    }
    return dump.tasks().stream().anyMatch(task -> PythonDump.functions(task).contains("main"));
  }

  @Test
  void runShowsTheTasksOfAProcessThatCrashed() {
    Path report = folder.resolve("report.json");
    Cores.enabled(scene(Python.DEBIAN, "crash"), folder)
        .under(Processes.PYDX, "run", "--tasks", "--json", "-o", report, "--")
        .run()
        .expect(134);
    assertThat(PythonDump.functions(new TaskDump(Schema.valid(report)).task("bystander")))
        .containsExactly("wait", "forever");
  }

  @Test
  void anOlderPythonIsToldThatItsTasksAreNotRead() {
    try (Staged program = Staged.start(Staged.command(new Python("3.7"), "stacks.py"), folder)) {
      TaskDump dump = TaskDump.of(program.pid());
      assertThat(dump.tasks()).isEmpty();
      assertThat(dump.skipped()).singleElement().asString().contains("3.8");
    }
  }
}
