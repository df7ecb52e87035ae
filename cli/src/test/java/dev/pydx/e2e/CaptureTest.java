package dev.pydx.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.pydx.testing.Child;
import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler;
import dev.pydx.testing.Project;
import dev.pydx.testing.Python;
import dev.pydx.testing.Result;
import dev.pydx.testing.Staged;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class CaptureTest {
  @TempDir Path folder;
  @TempDir Path sources;

  static List<Python> pythons() {
    return Python.some("3.8", "3.11", "3.13", "3.14t", "debian");
  }

  private Command program(Python python, String name, Object... arguments) throws IOException {
    return python
        .command(Files.copy(Project.program("capture/" + name), sources.resolve(name)))
        .args(arguments);
  }

  private Staged resting(Command command) {
    Staged staged = Staged.start(command, sources);
    Rest.await(staged.pid());
    return staged;
  }

  private Staged server() throws IOException {
    return resting(program(Python.DEBIAN, "server.py"));
  }

  private Path capture(Staged staged, String name) {
    Path file = folder.resolve(name);
    Result result = Command.pydx("capture", staged.pid(), "-o", file).run().expect(0);
    assertThat(result.out() + result.err()).isEmpty();
    return file;
  }

  private static Command inOwnMounts(Command command) {
    assumeTrue(Processes.status("self", "Uid").startsWith("0\t"), "needs root");
    return command.under(Project.tool("unshare"), "--mount");
  }

  /** Runs pydx where the interpreter, its library, debug files and the program do not exist. */
  private Result elsewhere(Python python, Object... arguments) {
    List<Object> installed =
        python.equals(Python.DEBIAN)
            ? List.of(python.executable(), python.ask("sysconfig.get_paths()['stdlib']"))
            : List.of(python.prefix());
    Path without = Project.program("capture/without");
    return inOwnMounts(
            Command.pydx(arguments).under(without, installed, sources, "/usr/lib/debug", "--"))
        .run();
  }

  private static JsonNode threads(Object target) {
    return Schema.valid(Command.pydx("dump", "-n", "-j", target).run().expect(0).json())
        .path("threads");
  }

  private static String interruptions(Staged server) {
    server.child().writeLine("");
    return server.child().readLine();
  }

  @ParameterizedTest
  @MethodSource("pythons")
  void aCaptureGivesTheLiveStacksWithNoneOfItsFiles(Python python) throws IOException {
    try (Staged server = resting(program(python, "server.py"))) {
      JsonNode live = Command.pydx("diagnose", "-j", "-l", server.pid()).run().expect(0).json();
      Rest.await(server.pid());
      Path file = capture(server, "capture");
      server.child().close();
      JsonNode later =
          Schema.valid(elsewhere(python, "diagnose", "-j", "-l", file).expect(0).json());

      assertThat(later.path("threads")).hasSize(3).isEqualTo(live.path("threads"));
      assertThat(later.path("threads").findValuesAsString("source"))
          .contains("return block(depth - 1) if depth else never.acquire()");
      assertThat(later.path("runtimes")).isEqualTo(live.path("runtimes"));
      assertThat(later.at("/target/command")).isEqualTo(live.at("/target/command"));
      assertThat(later.at("/target/pid").asInt()).isEqualTo(server.pid());
      assertThat(later.path("target").has("signal")).isFalse();
      assertThat(later.path("findings")).isEmpty();
      assertThat(Reports.checks(later, "binaries")).isEmpty();
    }
  }

  @ParameterizedTest
  @MethodSource("pythons")
  void deadlocksAreNamedFromACaptureWithNoneOfItsFiles(Python python) throws IOException {
    try (Staged stuck = resting(program(python, "deadlocks.py"))) {
      JsonNode live = Command.pydx("diagnose", "-j", stuck.pid()).run().expect(1).json();
      Rest.await(stuck.pid());
      Path file = capture(stuck, "capture");
      stuck.child().close();
      JsonNode later = Schema.valid(elsewhere(python, "diagnose", "-j", file).expect(1).json());

      assertThat(Reports.deadlocks(later))
          .containsExactlyInAnyOrder(
              Reports.threads(stuck.said().path("native")),
              Reports.threads(stuck.said().path("python")));
      assertThat(later.findValuesAsString("signature"))
          .containsExactlyInAnyOrderElementsOf(live.findValuesAsString("signature"));
      assertThat(later.path("threads")).isEqualTo(live.path("threads"));
      assertThat(later.path("findings").toString()).contains("ledger", "journal");
    }
  }

  @Test
  void aNativeSpinIsNamedFromACapture() {
    Path loops = Compiler.build("spin/loops.c", "loops.so", "-shared", "-fPIC", "-O2", "-s");
    Command command = Python.DEBIAN.command(Project.program("spin/spinning.py"), loops, "list");
    try (Staged spinning = Staged.start(command, sources)) {
      Processes.await(() -> Command.pydx("diagnose", spinning.pid()).run().status() == 1);
      Path file = capture(spinning, "capture");
      spinning.child().close();
      JsonNode report = elsewhere(Python.DEBIAN, "diagnose", "-j", file).expect(1).json();
      assertThat(Schema.valid(report).at("/findings/0/kind").asString()).isEqualTo("native-spin");
    }
  }

  @Test
  void gdbReadsItsThreadsAndMemory() throws IOException {
    try (Staged server = server()) {
      Path file = capture(server, "capture");
      String said =
          Command.of(Project.tool("gdb"), "-nx", "-batch", Python.DEBIAN.executable(), file)
              .args("-ex", "thread apply all bt")
              .args("-ex", "x/s " + server.said().path("private"))
              .args("-ex", "x/s " + server.said().path("shared"))
              .args("-ex", "print (long) *(long *) (" + server.said().path("private") + " - 4096)")
              .output();
      for (String thread : new File("/proc/" + server.pid() + "/task").list()) {
        assertThat(said).contains("LWP " + thread + ")");
      }
      assertThat(said)
          .contains("epoll_wait", "PyThread_acquire_lock_timed", "Py_BytesMain")
          .contains("\"private\"", "\"shared\"", "$1 = 0")
          .doesNotContain("terminated with signal");
    }
  }

  @ParameterizedTest
  @CsvSource({"zst, zstd", "gz, gzip", "xz, xz"})
  void theEndOfItsNameChoosesACompression(String suffix, String tool) throws IOException {
    try (Staged server = server()) {
      Path file = capture(server, "capture." + suffix);
      assertThat(folder.toFile().list()).containsExactly("capture." + suffix);
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
          .isEqualTo("rw-------");
      Command.of(Project.tool(tool), "-t", file).output();
      assertThat(threads(file)).isEqualTo(threads(server.pid()));
    }
  }

  @Test
  void theTargetGainsNoMemoryAndNoSleeperWakes() throws IOException {
    Files.writeString(folder.resolve("capture"), "an older file that anybody may read");
    try (Staged server = server()) {
      List<String> fields = List.of("RssAnon", "RssShmem");
      List<String> before = fields.stream().map(it -> Processes.status(server.pid(), it)).toList();
      Path file = capture(server, "capture");
      assertThat(fields.stream().map(it -> Processes.status(server.pid(), it))).isEqualTo(before);
      assertThat(interruptions(server)).isEqualTo("0");
      assertThat(Files.size(file)).isLessThan(100 << 20);
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
          .isEqualTo("rw-------");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"tick", "spin"})
  void aThreadThatKeepsRunningHasAStack(String function) throws IOException {
    Command command = program(Python.DEBIAN, "server.py", function).env("BALLAST_MB", 64);
    try (Staged server = Staged.start(command, sources)) {
      Processes.await(
          () -> threads(server.pid()).findValuesAsString("function").contains(function));
      Path file = folder.resolve("capture");
      Command.pydx("capture", server.pid(), "-o", file).output();
      assertThat(threads(file).valueStream().map(Reports::functions))
          .contains(List.of(function, "run", "_bootstrap_inner", "_bootstrap"));
    }
  }

  @Test
  void itNeedsNoPtrace() throws IOException {
    try (Staged server = server()) {
      Path deny = Compiler.build("control/deny_ptrace.c", "deny_ptrace");
      Path file = folder.resolve("capture");
      Result result =
          Command.pydx("capture", server.pid(), "-o", file).under(deny, "error").run().expect(0);
      assertThat(result.err()).contains("read without pausing it");
      assertThat(threads(file).findValuesAsString("function")).contains("block", "poll_in_c");
    }
  }

  @ParameterizedTest
  @CsvSource({"1m, capture", "9m, capture", "1m, capture.gz"})
  void aFullDiskLeavesTheOlderFileAndTheTargetRunning(String size, String name) throws IOException {
    String script =
        """
        mount -t tmpfs -o size=$1 none "$2" && cd "$2" && echo older >$3
        "$4" capture $5 -o $3; echo $?; ls -A; cat $3
        """;
    try (Staged server = server()) {
      Result result =
          inOwnMounts(
                  Command.of("bash", "-c", script, "-", size, folder, name)
                      .args(Processes.PYDX, server.pid()))
              .run();
      assertThat(result.out().lines()).containsExactly("4", name, "older");
      assertThat(result.err()).contains("cannot write", "No space left").hasLineCount(1);
      assertThat(interruptions(server)).isEqualTo("0");
    }
  }

  @Test
  void aKilledPydxLeavesNoFileAndTheTargetRunning() throws IOException {
    try (Staged server = resting(program(Python.DEBIAN, "server.py").env("BALLAST_MB", 256));
        Child pydx = Command.pydx("capture", server.pid(), "-o", folder.resolve("c.xz")).start()) {
      Processes.await(() -> hasWrittenHere(pydx.pid()));
      Processes.kill("KILL", pydx.pid());
      pydx.awaitExit();
      assertThat(folder).isEmptyDirectory();
      assertThat(interruptions(server)).isEqualTo("0");
    }
  }

  private boolean hasWrittenHere(int pid) {
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/" + pid + "/fd"))) {
      for (Path descriptor : descriptors.toList()) {
        if (Files.readSymbolicLink(descriptor).startsWith(folder) && Files.size(descriptor) > 0) {
          return true;
        }
      }
      return false;
    } catch (IOException e) {
      return false;
    }
  }

  @Test
  void aTruncatedCaptureSaysSoAndFallsBackOnTheFilesHere() throws IOException {
    try (Staged server = server()) {
      Path file = capture(server, "capture");
      Command.of("truncate", "-s", "-4M", file).output();
      JsonNode report = Schema.valid(Command.pydx("dump", "-n", "-j", file).run().expect(0).json());
      assertThat(Reports.checks(report, "core")).singleElement().asString().contains("truncated");
      assertThat(report.path("threads")).isEqualTo(threads(server.pid()));
    }
  }

  @Test
  void wrongUseGetsOneLineAndNoFile() {
    Path file = folder.resolve("capture");
    try (Child other = Command.of("bash", "-c", "echo; read").start()) {
      other.readLine();
      assertThat(Command.pydx("capture", other.pid()).run().expect(2).err()).contains("-o");
      assertThat(Command.pydx("capture", "core", "-o", file).run().expect(2).err()).contains("pid");
      assertThat(Command.pydx("capture", other.pid(), "-o", file).run().expect(3).err())
          .contains("is not Python")
          .hasLineCount(1);
    }
    assertThat(folder).isEmptyDirectory();
  }
}
