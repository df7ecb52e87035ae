package dev.pydx.e2e;

import static dev.pydx.e2e.AsyncioTasksTest.scene;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Python;
import dev.pydx.testing.Staged;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

class TaskDeadlockTest {
  @TempDir Path folder;

  private static JsonNode deadlock(TaskDump dump, String confidence, String... members) {
    assertThat(dump.json().path("findings")).hasSize(1);
    JsonNode finding = dump.json().path("findings").get(0);
    assertThat(finding.path("kind").asString()).isEqualTo("deadlock");
    assertThat(finding.path("confidence").asString()).isEqualTo(confidence);
    assertThat(finding.path("details").findValuesAsString("task"))
        .containsExactlyInAnyOrder(members);
    assertThat(inCycle(dump)).containsExactlyInAnyOrder(members);
    return finding;
  }

  private static List<String> inCycle(TaskDump dump) {
    return dump.tasks().stream().filter(task -> task.has("cycle")).map(TaskDump::name).toList();
  }

  @ParameterizedTest
  @MethodSource("dev.pydx.e2e.AsyncioTasksTest#main")
  void tasksThatAwaitEachOtherAreADeadlock(Python python) {
    try (Staged program = Staged.start(scene(python, "ring", 3), folder)) {
      JsonNode finding =
          deadlock(TaskDump.diagnosis(program.pid(), 1), "proven", "link 0", "link 1", "link 2");
      assertThat(finding.path("evidence").toString())
          .contains("in wait_on (", "await tasks[name]", "a second snapshot");
    }
  }

  @Test
  void theCoreOfAProcessThatWasKilledForItShowsTheSameDeadlock() {
    try (Staged program = Staged.start(scene(Python.DEBIAN, "ring"), folder)) {
      JsonNode live = deadlock(TaskDump.diagnosis(program.pid(), 1), "proven", "link 0", "link 1");
      JsonNode dead = deadlock(TaskDump.diagnosis(program.core(), 1), "proven", "link 0", "link 1");
      assertThat(dead.path("signature")).isEqualTo(live.path("signature"));
    }
  }

  @ParameterizedTest
  @CsvSource({"3.8, gathered", "3.14t, gathered", "debian, grouped", "3.13, grouped"})
  void aCycleThroughGatherOrATaskGroupIsLikelyOne(String python, String name) {
    try (Staged program = Staged.start(scene(new Python(python), name), folder)) {
      deadlock(TaskDump.diagnosis(program.pid(), 1), "likely", "parent", "child");
    }
  }

  @ParameterizedTest
  @CsvSource({"3.8, timed", "3.13, timed", "debian, cancelled_later", "debian, breakable"})
  void aCycleThatATimerOrAnotherTaskMayEndIsShownButIsNoFinding(String python, String name) {
    try (Staged program = Staged.start(scene(new Python(python), name), folder)) {
      TaskDump dump = TaskDump.diagnosis(program.pid(), 0);
      assertThat(dump.json().path("findings")).isEmpty();
      assertThat(inCycle(dump)).hasSize(2);
    }
  }
}
