package dev.pydx.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler;
import dev.pydx.testing.Compiler.Build;
import dev.pydx.testing.Cores;
import dev.pydx.testing.Project;
import dev.pydx.testing.Python;
import dev.pydx.testing.Staged;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Native loops and chains of frames that never end, and busy programs that are healthy. */
class SpinTest {
  @TempDir Path folder;

  static List<Python> pythons() {
    return Python.some("3.8", "3.11", "3.13", "3.14t", "debian");
  }

  static List<String> healthy() throws IOException {
    return Files.readAllLines(Project.program("spin/healthy.txt")).stream()
        .filter(line -> !line.startsWith("#"))
        .toList();
  }

  private static Path library(Build build) {
    return Compiler.build("spin/loops.c", "loops.so", "-shared", "-fPIC", build.flags());
  }

  private Staged spinning(Python python, Build build, Object... arguments) {
    return busy(
        python.command(Project.program("spin/spinning.py"), library(build)).args(arguments));
  }

  /**
   * A program speaks just before its loop, so it is in there once it has used a little more CPU.
   */
  private Staged busy(Command command) {
    Staged program = Staged.start(command, folder);
    ProcessHandle process = ProcessHandle.of(program.pid()).orElseThrow();
    long start = cpuMillis(process);
    Processes.await(() -> cpuMillis(process) > start + 30);
    return program;
  }

  private static long cpuMillis(ProcessHandle process) {
    return process.info().totalCpuDuration().orElseThrow().toMillis();
  }

  private static JsonNode findings(Object target, int status) {
    return Schema.valid(Command.pydx("diagnose", "--json", target).run().expect(status).json())
        .get("findings");
  }

  private static JsonNode only(String kind, Object target) {
    JsonNode findings = findings(target, 1);
    assertThat(findings.findValuesAsString("kind")).as("%s", findings).containsExactly(kind);
    return findings.get(0);
  }

  private static void showsTheCycle(JsonNode finding, JsonNode said) {
    JsonNode details = finding.get("details");
    assertThat(details.get("cycle_length")).isEqualTo(said.get("length"));
    assertThat(details.get("link_offset").asInt()).isEqualTo(8);
    assertThat(details.at("/cycle/0")).isEqualTo(said.get("first"));
    assertThat(finding.get("evidence").toString())
        .contains(said.get("first").asString() + " -> " + said.get("second").asString());
  }

  @ParameterizedTest
  @MethodSource("pythons")
  void aSignalHandlerThatWalksACycleIsNamedWithIt(Python python) {
    try (Staged program = spinning(python, Build.STRIPPED, "handler")) {
      JsonNode finding = only("native-spin", program.pid());
      showsTheCycle(finding, program.said());
      assertThat(finding.get("confidence").asString()).isEqualTo("proven");
      assertThat(finding.at("/threads/0").asInt()).isEqualTo(program.pid());
      assertThat(finding.at("/blame/module").asString()).endsWith("/loops.so");
      assertThat(finding.at("/details/function").asString()).isEqualTo("sample_stack");
      assertThat(finding.at("/details/in_signal_handler").asBoolean()).isTrue();
      assertThat(finding.at("/details/holds_gil").asBoolean()).isEqualTo(!python.freeThreaded());
      assertThat(finding.get("evidence").toString()).contains("on_profile", "entered from enter");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "list, find_kind, DEBUG",
    "self_link, find_kind, DEBUG",
    "self_link, find_kind, STRIPPED",
    "long_list, find_kind, STRIPPED",
    "counting, record_stack, DEBUG",
    "counting, record_stack, STRIPPED",
    "names, find_name, STRIPPED"
  })
  void aCycleIsShownWhateverTheWalkDoesOnTheWay(String scene, String function, Build build) {
    try (Staged program = spinning(Python.DEBIAN, build, scene, "released", "company")) {
      JsonNode finding = only("native-spin", program.pid());
      showsTheCycle(finding, program.said());
      assertThat(finding.at("/details/function").asString()).isEqualTo(function);
      assertThat(finding.at("/details/in_signal_handler").asBoolean()).isFalse();
      assertThat(finding.at("/details/holds_gil").asBoolean()).isFalse();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "empty_record, skip_records, DEBUG",
    "empty_record, skip_records, STRIPPED",
    "narrow_counter, count_bytes, DEBUG",
    "full_table, free_slot, STRIPPED",
    "own_spin_lock, pthread_spin_lock, STRIPPED",
    "stuck_float, step_to, STRIPPED",
    "await_flag, await_flag, STRIPPED"
  })
  void aLoopWhoseStateRepeatsWhileItKeepsTheGilIsASpin(String scene, String function, Build build) {
    try (Staged program = spinning(Python.DEBIAN, build, scene, "company")) {
      JsonNode details = only("native-spin", program.pid()).get("details");
      assertThat(details.get("function").asString()).endsWith(function);
      assertThat(details.get("holds_gil").asBoolean()).isTrue();
      assertThat(details.has("cycle")).isFalse();
    }
  }

  @Test
  void pythonCodeCannotEndALoopThatReadsOnlyItsOwnVariables() {
    try (Staged program =
        spinning(Python.DEBIAN, Build.DEBUG, "local_flag", "released", "company")) {
      assertThat(only("native-spin", program.pid()).get("summary").asString())
          .startsWith("local_flag (loops.c:");
    }
  }

  @ParameterizedTest
  @EnumSource(Build.class)
  void theCoreOfAProcessThatWasKilledInACycleShowsIt(Build build) {
    try (Staged program = spinning(Python.DEBIAN, build, "counting")) {
      JsonNode finding = only("native-spin", program.core());
      showsTheCycle(finding, program.said());
      assertThat(finding.get("confidence").asString()).isEqualTo("likely");
      assertThat(finding.get("evidence").toString()).contains("ended it with SIGABRT");
    }
  }

  @Test
  void aCoreDoesNotShowThatAFlagIsNeverSet() {
    try (Staged program = spinning(Python.DEBIAN, Build.STRIPPED, "await_flag")) {
      only("killed", program.core());
    }
  }

  @ParameterizedTest
  @MethodSource("healthy")
  void aBusyProgramThatIsHealthyHasNoFinding(String line) {
    Command command = Command.of();
    for (String word : line.split(" ", -1)) {
      command.args(expand(word));
    }
    try (Staged program = Staged.start(command, folder)) {
      assertThat(findings(program.pid(), 0)).isEmpty();
    }
  }

  private static Object expand(String word) {
    if (word.equals("python")) {
      return Python.DEBIAN.executable();
    } else if (word.startsWith("python:")) {
      return Project.environment(word.substring("python:".length())).resolve("bin/python");
    } else if (word.endsWith(".c")) {
      return library(Build.STRIPPED);
    }
    return word.endsWith(".py") ? Project.program("spin/" + word) : word;
  }

  @ParameterizedTest
  @ValueSource(strings = {"in_registers", "in_doubles", "bounded_walk", "counted_laps"})
  void progressThatIsKeptInTheFrameIsProgress(String scene) {
    try (Staged program = spinning(Python.DEBIAN, Build.DEBUG, scene)) {
      assertThat(findings(program.pid(), 0)).isEmpty();
    }
  }

  @ParameterizedTest
  @MethodSource("pythons")
  void anEndlessLoopInPythonIsNoNativeSpin(Python python) {
    try (Staged program = busy(python.command(Project.program("spin/busy.py"), "callback"))) {
      assertThat(findings(program.pid(), 0)).isEmpty();
    }
  }

  @ParameterizedTest
  @MethodSource("pythons")
  void framesThatCallEachOtherAreNamedLiveAndFromACore(Python python) {
    try (Staged program = Staged.start(Staged.command(python, "relink.py", "cycle"), folder)) {
      JsonNode live = only("frame-cycle", program.pid());
      assertThat(live.at("/threads/0").asInt()).isEqualTo(program.pid());
      assertThat(live.at("/details/cycle").valueStream().map(it -> it.asString().split(" ", -1)[0]))
          .containsExactly("inner", "middle");
      assertThat(only("frame-cycle", program.core()).get("signature"))
          .isEqualTo(live.get("signature"));
    }
  }

  @Test
  void theFramesThatLeadToACycleAreNoPartOfIt() {
    try (Staged program =
        Staged.start(Staged.command(Python.DEBIAN, "relink.py", "self"), folder)) {
      JsonNode cycle = only("frame-cycle", Cores.gcore(program.child(), folder)).get("details");
      assertThat(cycle.get("cycle_length").asInt()).isEqualTo(1);
      assertThat(cycle.at("/cycle/0").asString()).startsWith("middle ");
    }
  }

  @Test
  void aChainThatIsBrokenInAnotherWayIsNoCycle() {
    try (Staged program =
        Staged.start(Staged.command(Python.DEBIAN, "relink.py", "wild"), folder)) {
      assertThat(findings(program.pid(), 0)).isEmpty();
    }
  }
}
