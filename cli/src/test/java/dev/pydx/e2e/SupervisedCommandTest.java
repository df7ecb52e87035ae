package dev.pydx.e2e;

import static dev.pydx.e2e.Processes.PYDX;
import static dev.pydx.e2e.Processes.python;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Child;
import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler;
import dev.pydx.testing.Project;
import dev.pydx.testing.Python;
import dev.pydx.testing.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A command under "run" starts, behaves and ends as it does without pydx. */
class SupervisedCommandTest {
  private static final String CRASH = "import ctypes; ctypes.string_at(0)";

  @TempDir Path folder;

  private Command run(Object... command) {
    return Command.pydx("run", "--").args(command).in(folder);
  }

  private JsonNode report(int status, Object... command) {
    Command.pydx("run", "--json", "-o", "report.json", "--")
        .args(command)
        .in(folder)
        .run()
        .expect(status);
    return JsonMapper.shared().readTree(folder.resolve("report.json"));
  }

  private static List<String> crashedFunctions(JsonNode report) {
    return report
        .get("threads")
        .valueStream()
        .filter(thread -> thread.path("crashed").asBoolean())
        .flatMap(thread -> thread.get("frames").findValuesAsString("function").stream())
        .toList();
  }

  private Path file(String name, String text, String permissions) throws IOException {
    Path file = Files.writeString(folder.resolve(name), text);
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(permissions));
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "odd"})
  void theCommandInheritsExactlyWhatPydxWasGiven(String state) {
    Path program = Compiler.build("control/inherited.c", "inherited");
    String alone = Command.of(python("odd_parent.py", state, program)).output();
    Result supervised =
        Command.of(python("odd_parent.py", state, PYDX, "run", "--", program)).run();
    assertThat(alone).contains("argument \\xff\\xfe", "Max open files");
    assertThat(supervised.expect(0).out()).isEqualTo(alone);
    assertThat(supervised.err()).isEmpty();
  }

  @Test
  void inputOutputAndStatusAreTheCommandsOwn() {
    try (Child child = run("sh", "-c", "cat; echo trouble >&2; exit 42").start()) {
      child.writeLine("hello");
      Result result = child.finish().expect(42);
      assertThat(result.out()).isEqualTo("hello\n");
      assertThat(result.err()).isEqualTo("trouble\n");
    }
  }

  @Test
  void aReaderSeesTheEndWhenTheCommandClosesItsOutput() {
    String script = "\"$0\" run -- sh -c 'exec >&-; read line' | { cat; echo closed; }";
    try (Child child = Command.of("sh", "-c", script, PYDX).start()) {
      assertThat(child.readLine()).isEqualTo("closed");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "no-such-command, 127, not found",
    "./missing, 127, no such file",
    "./orphan, 127, interpreter",
    "./plain, 126, permission denied",
    "./binary, 126, not a program",
    "/, 126, not a file"
  })
  void aCommandThatCannotStartGetsOneLine(String name, int status, String cause)
      throws IOException {
    file("orphan", "#!/no/such/interpreter\n", "rwx------");
    file("plain", "#!/bin/sh\n", "rw-------");
    file("binary", "\0\1\2", "rwx------");
    Result result = run(name).run().expect(status);
    assertThat(result.err()).hasLineCount(1).contains(name, cause);
    assertThat(result.out()).isEmpty();
  }

  @Test
  void aScriptWithoutAnInterpreterLineRunsInTheShell() throws IOException {
    file("bare", "echo \"$1\"\n", "rwx------");
    assertThat(run("bare", "hello").env("PATH", folder + ":/bin").output()).isEqualTo("hello\n");
  }

  @Test
  void aDaemonOutlivesTheCommandUntracedAndUndisturbed() {
    String script =
        "exec 3<&0; \"$0\" run -- sh -c '\"$@\" <&3 & echo $!' - \"$@\"; echo ended; exec sleep 999";
    try (Child child =
        Command.of("sh", "-c", script, PYDX, python("sensitive.py", "epoll")).start()) {
      List<String> lines = List.of(child.readLine(), child.readLine(), child.readLine());
      assertThat(lines).contains("ended", "ready");
      String daemon = lines.stream().filter(line -> line.matches("\\d+")).findFirst().orElseThrow();
      assertThat(Processes.status(daemon, "TracerPid")).isEqualTo("0");
      child.writeLine("");
      assertThat(child.readLine()).isEqualTo("unharmed");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"fork", "spawn", "forkserver"})
  void aWorkerThatCrashesUnderAShellIsDiagnosed(String method) {
    JsonNode report = report(5, "sh", "-c", "\"$@\"; exit 5", "-", python("workers.py", method));
    assertThat(report.at("/target/signal").asString()).isEqualTo("SIGSEGV");
    assertThat(crashedFunctions(report)).contains("crash_in_worker");
  }

  @Test
  void underPytestsFaulthandlerTheOriginalFaultIsReported() {
    Path suite = Project.program("control/crashing_suite.py");
    JsonNode report =
        report(139, Python.SCIENCE.executable(), "-m", "pytest", "-p", "no:cacheprovider", suite);
    assertThat(crashedFunctions(report)).contains("test_that_crashes");
    assertThat(report.at("/findings/0/kind").asString()).isEqualTo("null-dereference");
  }

  @Test
  void aCrashIsDiagnosedUnderATightLimitOnAddressSpace() {
    Command command = run(Python.DEBIAN.executable(), "-c", CRASH);
    Result result = command.under("bash", "-c", "ulimit -v 700000; exec \"$@\"", "-").run();
    assertThat(result.expect(139).err()).contains("null-dereference");
  }

  @Test
  void aSignalThatIsHandledIsNoIncident() {
    String script = "import signal; signal.signal(11, print); signal.raise_signal(11)";
    Result result = run(Python.DEBIAN.executable(), "-c", script).run().expect(0);
    assertThat(result.out()).startsWith("11 ");
    assertThat(result.err()).isEmpty();
  }

  @Test
  void withoutFollowingOnlyTheCommandIsTraced() {
    String script = "grep -h TracerPid /proc/$$/status /proc/self/status; :";
    assertThat(Command.pydx("run", "--no-follow", "--", "sh", "-c", script).output())
        .matches("TracerPid:\t[1-9]\\d*\nTracerPid:\t0\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"-fsanitize=address", "-fsanitize=leak", "-fsanitize=address -static-libasan -s"})
  void leakSanitizerWorksInAChild(String flags) {
    Path program = Compiler.build("control/clean.c", "clean", List.of(flags.split(" ")));
    assertThat(run("sh", "-c", "\"$0\" && echo clean", program).run().expect(0))
        .extracting(Result::out, Result::err)
        .containsExactly("clean\n", "");
  }

  @Test
  void leakSanitizerWorksWhenItIsPreloaded() {
    String library = Command.of(Project.tool("gcc"), "-print-file-name=libasan.so").output();
    Command command = run(Compiler.build("control/clean.c", "clean"));
    assertThat(command.env("LD_PRELOAD", library.strip()).run().expect(0).err()).isEmpty();
  }

  @Test
  void aCommandThatWasLetGoAndCrashesGetsOneLine() {
    Path program = Compiler.build("control/clean.c", "clean", List.of("-fsanitize=leak"));
    assertThat(run(program, "abort").run().expect(134).err())
        .hasLineCount(1)
        .contains("crashed unwatched");
  }

  @Test
  void aDebuggerCanTraceItsOwnChild() {
    assertThat(
            run(Project.tool("gdb"), "-nx", "-batch", "-readnever", "-ex", "run", "/bin/true")
                .output())
        .contains("exited normally");
  }

  @Test
  void pydxUnderPydxDiagnosesOnce() {
    JsonNode outer =
        report(
            139,
            PYDX,
            "run",
            "--json",
            "-o",
            "inner.json",
            "--",
            Python.DEBIAN.executable(),
            "-c",
            CRASH);
    JsonNode inner = JsonMapper.shared().readTree(folder.resolve("inner.json"));
    assertThat(crashedFunctions(inner)).contains("string_at");
    assertThat(outer.path("findings")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"error", "kill"})
  void wherePtraceIsDeniedTheCommandStillRuns(String verdict) {
    Path filter = Compiler.build("control/deny_ptrace.c", "deny_ptrace");
    Result result = run("sh", "-c", "echo ran; exit 9").under(filter, verdict).run().expect(9);
    assertThat(result.out()).isEqualTo("ran\n");
    assertThat(result.err()).hasLineCount(1).contains("seccomp", "SYS_PTRACE");
  }

  @Test
  void withTheProcOfAnotherNamespaceTheCommandStillRuns() {
    Result result = run("echo", "ran").under(Project.tool("unshare"), "-rpf").run().expect(0);
    assertThat(result.out()).isEqualTo("ran\n");
    assertThat(result.err()).hasLineCount(1).contains("--mount-proc");
  }

  @Test
  void aSetuidCommandKeepsItsPrivilegeAndASetuidChildIsWarnedOf() {
    Command.of("install", "-m", "4755", "/usr/bin/id", folder.resolve("id")).output();
    String alone = Processes.asNobody(folder, "./id", "-u").output();
    Result command = Processes.asNobody(folder, "checkout/pydx", "run", "--", "./id", "-u").run();
    assertThat(command.expect(0).out()).isEqualTo(alone);
    assertThat(command.err()).hasLineCount(1).contains("setuid", "unwatched");
    Result child =
        Processes.asNobody(folder, "checkout/pydx", "run", "--", "sh", "-c", "./id; ./id").run();
    assertThat(child.expect(0).err()).hasLineCount(1).contains("id is setuid", "--no-follow");
  }

  @Test
  void killingPydxAtAnyMomentLeavesTheCommandRunning() {
    assertThat(Command.of(python("killer.py", "run", 24, PYDX)).output().lines())
        .hasSize(24)
        .containsOnly("unharmed");
  }
}
