package dev.pydx.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler.Build;
import dev.pydx.testing.Project;
import dev.pydx.testing.Python;
import dev.pydx.testing.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What {@code run} reports, where, and with which status. */
class RunReportTest {
  private static final int SEGFAULT = 139;

  @TempDir Path folder;

  /** A shell in which {@code call F} crashes a Python in the function F of pointers.c. */
  private static Command shell(String script, Object... flags) {
    return Command.pydx("run", List.of(flags), "--", "bash", "-c")
        .args("call() { $PYTHON $CALL pointers $1; }; " + script)
        .env("PYTHON", Python.DEBIAN.executable())
        .env("CALL", Project.program("faults/call.py"))
        .env("PYTHONPATH", Faults.extension("pointers", Python.DEBIAN, Build.STRIPPED).getParent());
  }

  @Test
  void theExamplePrintsCauseEvidenceLineAndFixBeforeAnyStack() {
    Result result =
        Command.pydx("run", "--", Python.DEBIAN.executable(), "examples/crash.py")
            .in(Project.ROOT)
            .run()
            .expect(SEGFAULT);
    assertThat(result.out()).isEmpty();
    assertThat(result.err())
        .startsWith("ERROR  missing-thread-state (proven): ")
        .containsSubsequence(
            "  - SIGSEGV reading 0x",
            "crash.py:9):  api.PyErr_SetString(",
            "  Fix: ",
            "(crashed, released the GIL)",
            "    warn (",
            "Checked: one Python runtime");
    assertThat(result.err().substring(0, result.err().indexOf("Thread ")).lines())
        .hasSizeLessThan(24);
  }

  @Test
  void theSameBugIsCountedAndAnotherGetsItsOwnProcess() {
    Path file = folder.resolve("report.json");
    Result result =
        shell("call divide; call null_read; call null_read; true", "--json", "-o", file)
            .run()
            .expect(0);
    JsonNode report = Schema.valid(file);
    JsonNode findings = report.get("findings");
    assertThat(findings.findValuesAsString("kind"))
        .containsExactly("null-dereference", "unexplained-crash");
    assertThat(findings.findValuesAsString("count")).containsExactly("2", "1");
    assertThat(findings.get(0).has("subject")).isFalse();
    assertThat(report.at("/target/signal").asString()).isEqualTo("SIGSEGV");
    assertThat(report.get("others")).hasSize(1);
    assertThat(
            report
                .get("others")
                .get(findings.at("/1/subject").asInt())
                .at("/target/signal")
                .asString())
        .isEqualTo("SIGFPE");
    assertThat(result.err()).containsOnlyOnce("ERROR  null-dereference");
  }

  @Test
  void aSignatureFollowsTheBugAndNotThePath() throws IOException {
    Path moved = Files.createDirectory(folder.resolve("elsewhere"));
    Files.copy(
        Faults.extension("pointers", Python.DEBIAN, Build.STRIPPED), moved.resolve("pointers.so"));
    Path file = folder.resolve("report.json");
    String script = "call null_read; PYTHONPATH=" + moved + " call null_read; call null_write";
    shell(script, "--json", "-o", file).run().expect(SEGFAULT);
    assertThat(Schema.valid(file).get("findings").findValuesAsString("count"))
        .containsExactly("2", "1");
  }

  @Test
  void failOnTurnsOnlySuccessIntoFailure() {
    shell("call null_read; true", "--fail-on", "error").run().expect(1);
    shell("call null_read; exit 7", "--fail-on", "error").run().expect(7);
    shell("true", "--fail-on", "warning").run().expect(0);
  }

  @Test
  void aWrapperThatPassesOnTheSignalIsNoSecondCrash() {
    Result result = shell("exec timeout 100 $PYTHON $CALL pointers null_read", "--json").run();
    String json = result.expect(SEGFAULT).err().lines().toList().getLast();
    JsonNode report = Schema.valid(JsonMapper.shared().readTree(json));
    assertThat(report.get("findings").findValuesAsString("kind"))
        .containsExactly("null-dereference");
  }

  @Test
  void aFileThatCannotBeWrittenIsRefusedBeforeTheCommandRuns() {
    Result result = shell("echo ran", "-o", folder.resolve("missing/report.txt")).run().expect(4);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).hasLineCount(1).contains("its folder does not exist");
  }

  @Test
  void aStackOverflowIsFoldedToAScreen() {
    String text = shell("call recurse").run().expect(SEGFAULT).err();
    assertThat(text).containsPattern("the 2 above repeat \\d+ more times").contains("    invoke (");
    assertThat(text.lines()).hasSizeLessThan(50);
  }

  @Test
  void localsAppearOnlyOnRequest() {
    assertThat(shell("call null_read").run().err()).doesNotContain("function = ");
    assertThat(shell("call null_read", "--locals").run().err()).contains("function = <");
  }
}
