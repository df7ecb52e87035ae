package dev.pydx.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Child;
import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler;
import dev.pydx.testing.Project;
import dev.pydx.testing.Python;
import dev.pydx.testing.Result;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class TimeoutTest {
  private static final int TIMED_OUT = 124;

  /** {@code said} is the line of JSON that the program printed. */
  private record Run(JsonNode said, Result result) {
    int pid(String name) {
      return said.path(name).asInt();
    }

    JsonNode report() {
      return Schema.valid(JsonMapper.shared().readTree(result.err()));
    }
  }

  @TempDir Path folder;

  static List<Python> pythons() {
    return Python.some("3.8", "3.11", "3.13", "3.14t", "debian");
  }

  private static List<Object> program(Python python, String name, Object... arguments) {
    return List.of(python.executable(), "-u", Project.program(name), List.of(arguments));
  }

  /** A run counts only if the program came to rest in time. Otherwise it gets more. */
  private static Run timeOut(UnaryOperator<Command> wrapper, Object... words) {
    for (double seconds = 1.5; seconds < 100; seconds *= 2) {
      long start = System.nanoTime();
      try (Child pydx =
          wrapper.apply(Command.pydx("run", "--timeout", seconds).args(words)).start()) {
        JsonNode said;
        try {
          said = JsonMapper.shared().readTree(pydx.readLine());
        } catch (AssertionError endedBeforeItSpoke) {
          pydx.finish().expect(TIMED_OUT);
          continue;
        }
        for (JsonNode pid : List.of(said.path("pid"), said.path("orphan"))) {
          Rest.await(pid.asInt());
        }
        Reports.numbers(said.path("workers")).forEach(Rest::await);
        boolean inTime = System.nanoTime() - start < seconds * 1e9;
        pydx.awaitExit();
        Result result = pydx.finish().expect(TIMED_OUT);
        if (inTime) {
          return new Run(said, result);
        }
      }
    }
    throw new AssertionError("the program never came to rest");
  }

  private static Run timeOut(List<Object> words) {
    return timeOut(command -> command, words);
  }

  private static void assertWholeTreeReportedAndGone(Run run, JsonNode report) {
    assertThat(Reports.pids(report)).containsExactly(run.pid("pid"), run.pid("orphan"));
    assertThat(Reports.functions(report.at("/threads/0"))).startsWith("linger");
    assertThat(Reports.functions(report.at("/others/0/threads/0"))).startsWith("haunt");
    assertThat(Reports.checks(report, "timeout")).singleElement().asString().contains("ran out");
    assertThat(report.path("findings")).isEmpty();
    for (String name : List.of("pid", "orphan", "stopped")) {
      assertThat(Path.of("/proc/" + run.pid(name))).doesNotExist();
    }
    assertThat(run.result().out()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"--json", "--json --no-follow"})
  void theWholeTreeIsReportedAndEnded(String options) {
    Run run =
        timeOut(List.of(List.of(options.split(" ")), program(Python.DEBIAN, "tree/scatter.py")));
    assertWholeTreeReportedAndGone(run, run.report());
    assertThat(Reports.checks(run.report(), "pause")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"error", "kill"})
  void itWorksWherePtraceIsDenied(String denial) {
    Path deny = Compiler.build("control/deny_ptrace.c", "deny_ptrace");
    Path file = folder.resolve("report.json");
    Run run =
        timeOut(
            command -> command.under(deny, denial),
            "--json",
            "-o",
            file,
            program(Python.DEBIAN, "tree/scatter.py"));
    assertWholeTreeReportedAndGone(run, Schema.valid(file));
    assertThat(run.result().err()).contains("TIMEOUT  time ran out").doesNotContain("Thread ");
  }

  @ParameterizedTest
  @MethodSource("pythons")
  void deadlocksAreNamedWhenTimeIsUp(Python python) {
    List<Object> stuck = program(python, "capture/deadlocks.py");
    Run run = timeOut(List.of("--json", "bash", "-c", "\"$@\"; :", "-", stuck));
    assertThat(Reports.pids(run.report())).containsExactly(run.pid("pid"));
    assertThat(Reports.deadlocks(run.report()))
        .containsExactlyInAnyOrder(
            Reports.threads(run.said().path("native")), Reports.threads(run.said().path("python")));
    assertThat(Path.of("/proc/" + run.pid("pid"))).doesNotExist();
  }

  @Test
  void aChildThatIsNotPythonIsShownIfPythonWaitsForIt() {
    String script =
        """
        import json, os, subprocess
        child = subprocess.Popen(["yes"], stdout=subprocess.PIPE)
        print(json.dumps({"pid": os.getpid(), "workers": [child.pid]}), flush=True), child.wait()
        """;
    Run run = timeOut(List.of("--json", Python.DEBIAN.executable(), "-c", script));
    assertThat(Reports.pids(run.report()))
        .containsExactlyInAnyOrder(run.pid("pid"), run.said().at("/workers/0").asInt());
    assertThat(run.report().at("/findings/0/kind").asString()).isEqualTo("deadlock");
  }

  @Test
  void childrenThatPydxInheritsAreLeftAlone() {
    Path strangers = folder.resolve("strangers");
    String script = "sleep 600 <&- >&- 2>&- & echo $! >>\"$0\"; exec \"$@\"";
    Run run =
        timeOut(
            command -> command.under("bash", "-c", script, strangers),
            "--json",
            program(Python.DEBIAN, "tree/scatter.py"));
    List<String> pids = Command.of("cat", strangers).output().lines().toList();
    try {
      assertWholeTreeReportedAndGone(run, run.report());
      assertThat(pids).allMatch(pid -> Processes.status(pid, "State").startsWith("S"));
    } finally {
      pids.forEach(pid -> Processes.kill("KILL", pid));
    }
  }

  @Test
  void theTextSaysThatTimeRanOutAndWhereTheThreadsWere() {
    Run run =
        timeOut(
            List.of(
                "bash",
                "-c",
                "\"$@\"; :",
                "-",
                program(Python.DEBIAN, "tree/ranks.py", "fork", "RANK")));
    assertThat(run.result().err())
        .startsWith("TIMEOUT  time ran out after ")
        .containsSubsequence(
            "no fault found", "(rank 2)", "load_batch (", "3 processes with the same stacks")
        .contains("left out: ", "(bash)", "(sleep)")
        .doesNotContain("OK  ");
  }

  @Test
  void aCommandThatIsNotPythonIsReportedAndEndedToo() {
    Run run = timeOut(List.of("--json", "bash", "-c", "echo \"{\\\"pid\\\": $$}\"; read"));
    assertThat(Reports.pids(run.report())).containsExactly(run.pid("pid"));
    assertThat(run.report().at("/threads/0/frames")).isNotEmpty();
    assertThat(Path.of("/proc/" + run.pid("pid"))).doesNotExist();
  }

  @Test
  void aTreeThatKeepsForkingIsEnded() {
    // Each process holds the output open, so the run ends only when all of them have.
    String script = "while :; do (sleep 600 &); sleep 0.05; done";
    Result result =
        Command.pydx("run", "--timeout", ".3", "--no-follow", "bash", "-c", script).run();
    assertThat(result.expect(TIMED_OUT).err()).startsWith("TIMEOUT  time ran out after 0.3 s");
  }

  @Test
  void aCommandThatEndsInTimeIsUntouched() {
    // It waits until an orphan that has ended is gone, which takes a parent that reaps.
    String script =
        "p=$(true & echo $!); while [ -e /proc/$p ]; do sleep 0.01; done; echo out; exit 7";
    for (String option : List.of("--no-follow", "--json")) {
      Result result = Command.pydx("run", "--timeout", 600, option, "bash", "-c", script).run();
      assertThat(result.expect(7).out()).isEqualTo("out\n");
      assertThat(result.err()).isEmpty();
    }
  }

  @Test
  void aCrashInTimeIsDiagnosedAsEver() {
    Path example = Project.ROOT.resolve("examples/crash.py");
    Result result =
        Command.pydx("run", "--timeout", 600, Python.DEBIAN.executable(), example).run();
    assertThat(result.expect(139).err()).startsWith("ERROR  missing-thread-state");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "soon", "1e999"})
  void aTimeThatIsNoneIsWrongUsage(String time) {
    assertThat(Command.pydx("run", "--timeout", time, "true").run().expect(2).err())
        .contains("--timeout takes a number of seconds");
  }
}
