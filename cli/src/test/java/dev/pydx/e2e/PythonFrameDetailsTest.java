package dev.pydx.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Command;
import dev.pydx.testing.Project;
import dev.pydx.testing.Python;
import dev.pydx.testing.Staged;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

class PythonFrameDetailsTest {
  @TempDir Path folder;

  static List<Python> oneOfEachDictKind() {
    return Python.some("2.7", "3.9", "3.14t", "debian");
  }

  static List<Python> keepingTheirCommand() {
    return Python.some("3.13", "3.15", "3.14");
  }

  @ParameterizedTest
  @MethodSource("dev.pydx.testing.Python#all")
  void localsAreTheInterpretersReprsWithinBounds(Python python) {
    try (Staged program = Staged.start(Staged.command(python, "variables.py"), folder)) {
      assertLocals(PythonDump.of(program.pid(), "--locals"), program.said());
    }
  }

  @ParameterizedTest
  @MethodSource("oneOfEachDictKind")
  void localsNeedNoBinariesAndAppearOnlyOnRequest(Python python) {
    try (Staged program = Staged.start(Staged.command(python, "variables.py"), folder)) {
      Path core = program.core();
      assertLocals(PythonDump.withoutBinaries(core, "--locals"), program.said());
      assertThat(PythonDump.of(core).json().findValues("locals")).isEmpty();
    }
  }

  private static void assertLocals(PythonDump dump, JsonNode said) {
    Map<String, String> plain = texts(dump.frame("MainThread", "plain").path("locals"));
    assertThat(plain).containsAllEntriesOf(texts(said.path("expected")));
    assertThat(plain).containsKey("integers").doesNotContainKey("unbound");

    Map<String, String> awkward = texts(dump.frame("MainThread", "awkward").path("locals"));
    String widget = "<Widget at 0x" + said.path("widget").asString() + ">";
    assertThat(awkward)
        .containsEntry("widget", widget)
        .containsEntry("derived", "<Derived at 0x" + said.path("derived").asString() + ">")
        .containsEntry("huge_int", "<int of 100001 bits>")
        .allSatisfy((name, repr) -> assertThat(repr).hasSizeLessThan(500));
    assertThat(awkward.get("huge_list")).startsWith("[0, 1, 2, ").endsWith(", ...]");
    assertThat(awkward.get("huge_dict")).startsWith("{0: None, 1: None, ").endsWith(", ...}");
    assertThat(awkward.get("huge_text")).startsWith("'xxx").endsWith("x'...");
    assertThat(awkward.get("deep")).startsWith("[[[[[...], [...]");

    assertThat(texts(dump.frame("MainThread", "inner").path("locals")))
        .containsEntry("widget", widget);
    assertThat(dump.frame("MainThread", "<module>").path("locals")).isEmpty();
  }

  private static Map<String, String> texts(JsonNode object) {
    Map<String, String> texts = new TreeMap<>();
    object.forEachEntry((name, value) -> texts.put(name, value.asString()));
    return texts;
  }

  @ParameterizedTest
  @MethodSource("oneOfEachDictKind")
  void sourceComesFromTheFileOrElseFromLinecache(Python python) {
    try (Staged program = Staged.start(Staged.command(python, "sources.py"), folder)) {
      PythonDump live = PythonDump.of(program.pid());
      assertThat(source(live, "MainThread")).isEqualTo("stage.report()");
      assertThat(source(live, "file")).isEqualTo("park()  # café");
      assertThat(source(live, "nowhere")).isEmpty();
      for (PythonDump dump : List.of(live, PythonDump.withoutBinaries(program.core()))) {
        assertThat(source(dump, "<cell 1>")).isEqualTo("park()  # in a cell");
        assertThat(source(dump, "/nowhere/ipykernel/2.py")).isEqualTo("park()  # in a cell");
      }
    }
  }

  @ParameterizedTest
  @MethodSource("keepingTheirCommand")
  void theTextOfACommandIsItsSource(Python python) {
    Command command =
        python
            .command("-c", "import stage\ndef wait():\n  stage.report()\nwait()")
            .env("PYTHONPATH", Project.program("python"));
    try (Staged program = Staged.start(command, folder)) {
      PythonDump dump = PythonDump.of(program.pid());
      assertThat(source(dump, "MainThread")).isEqualTo("wait()");
      assertThat(dump.frame("MainThread", "wait").path("source").asString(""))
          .isEqualTo("stage.report()");
    }
  }

  private static String source(PythonDump dump, String thread) {
    return dump.frame(thread, "<module>").path("source").asString("");
  }
}
