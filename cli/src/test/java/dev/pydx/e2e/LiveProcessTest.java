package dev.pydx.e2e;

import static dev.pydx.e2e.Processes.PYDX;
import static dev.pydx.e2e.Processes.python;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.pydx.testing.Child;
import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler;
import dev.pydx.testing.Project;
import dev.pydx.testing.Python;
import dev.pydx.testing.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** "dump" reads a running process wherever it lives, and leaves it as it was. */
class LiveProcessTest {
  private static final Path SLEEPER = Project.program("control/sleeper.py");

  @TempDir Path folder;

  private static JsonNode dump(Object pid, String... options) {
    return Command.pydx("dump", "--json", List.of(options), pid).run().expect(0).json();
  }

  private static List<String> functions(JsonNode report) {
    return report.get("threads").findValuesAsString("function");
  }

  private static List<String> threads(Object pid) throws IOException {
    try (Stream<Path> tasks = Files.list(Path.of("/proc/" + pid + "/task"))) {
      return tasks.map(task -> task.getFileName().toString()).toList();
    }
  }

  private static void assertRefused(Command command, String... words) {
    Result result = command.run().expect(3);
    assertThat(result.err()).hasLineCount(1).contains(words);
    assertThat(result.out()).isEmpty();
  }

  private static void assertUnharmed(Child child) {
    child.writeLine("");
    assertThat(child.readLine()).isEqualTo("unharmed");
    assertThat(Processes.status(child.pid(), "TracerPid")).isEqualTo("0");
  }

  @Test
  void sleepingAndBusyThreadsNoticeNothing() {
    List<String> work = List.of("epoll", "epoll_often", "write", "spin", "raise_signals");
    try (Child child = Command.of(python("sensitive.py", work)).start()) {
      child.readLine();
      for (int round = 0; round < 3; round++) {
        assertThat(functions(dump(child.pid()))).containsAll(work);
        assertThat(functions(dump(child.pid(), "--native"))).containsAll(work);
      }
      assertUnharmed(child);
    }
  }

  @Test
  void aBusyProcessIsReadAtRest() {
    try (Child child = Command.of(python("sensitive.py", "spin", "spin", "spawn")).start()) {
      child.readLine();
      JsonNode report = dump(child.pid(), "--native");
      assertThat(functions(report)).contains("spin", "answer");
      assertThat(report.toString()).doesNotContain("torn", "did not stop");
      assertUnharmed(child);
    }
  }

  @Test
  void withoutPausingPtraceIsNeverCalled() {
    Path filter = Compiler.build("control/deny_ptrace.c", "deny_ptrace");
    try (Child child = Command.of(python("sensitive.py", "spin")).start()) {
      child.readLine();
      Command polite = Command.pydx("dump", "--json", "--nonblocking", child.pid());
      assertThat(polite.under(filter, "error").output())
          .contains("\"spin\"")
          .doesNotContain("seccomp");
      Command denied = Command.pydx("dump", "--json", child.pid());
      assertThat(denied.under(filter, "error").output()).contains("\"spin\"", "seccomp");
    }
  }

  @Test
  void aStoppedProcessStaysStopped() throws IOException {
    try (Child child = Command.of(python("sensitive.py", "spin")).start()) {
      child.readLine();
      Processes.kill("STOP", child.pid());
      threads(child.pid()).forEach(thread -> Processes.awaitState(thread, "T"));
      assertThat(functions(dump(child.pid(), "--native"))).contains("spin");
      threads(child.pid()).forEach(thread -> Processes.awaitState(thread, "T"));
      Processes.kill("CONT", child.pid());
      assertUnharmed(child);
    }
  }

  @Test
  void aTracedProcessIsReadWithoutPausingAndItsTracerIsNamed() {
    try (Child run = Command.pydx("run", "--", python("sleeper.py")).start()) {
      JsonNode report = dump(run.readLine().split(" ")[1], "--native");
      assertThat(functions(report)).contains("nap");
      assertThat(report.toString()).contains("already traced by java (pid " + run.pid() + ")");
      assertThat(run.finish().expect(0).out()).isEqualTo("done\n");
    }
  }

  @Test
  void killingPydxAtAnyMomentLeavesTheProcessRunning() {
    assertThat(Command.of(python("killer.py", "dump", 24, PYDX)).output().lines())
        .hasSize(24)
        .containsOnly("unharmed");
  }

  @Test
  void aThreadsIdStandsForItsProcess() {
    try (Child child = Command.of(python("sleeper.py")).start()) {
      assertThat(dump(child.readLine().split(" ")[2]).at("/target/pid").asInt())
          .isEqualTo(child.pid());
    }
  }

  @Test
  void aProcessWhoseMainThreadHasExitedIsRead() {
    try (Child child = Command.of(python("sleeper.py", "exit-main")).start()) {
      child.readLine();
      Processes.awaitState(child.pid(), "Z");
      assertThat(functions(dump(child.pid(), "--native"))).contains("nap");
    }
  }

  @Test
  void aProcessInOtherNamespacesIsReadThroughItsOwnRoot() {
    String script =
        "mount -t tmpfs none \"$0\"; cp \"$1\" \"$0/python\"; cp \"$2\" \"$0/app.py\";"
            + " exec \"$0/python\" \"$0/app.py\"";
    Command command = Command.of("sh", "-ec", script, folder, Python.DEBIAN.executable(), SLEEPER);
    try (Child child = command.under(Project.tool("unshare"), "-rmpf").start()) {
      String[] ready = child.readLine().split(" ");
      JsonNode report = dump(ready[1], "--native");
      JsonNode napper =
          report
              .get("threads")
              .valueStream()
              .filter(thread -> thread.findValuesAsString("function").contains("nap"))
              .findFirst()
              .orElseThrow();
      assertThat(Processes.status(napper.get("id").asInt(), "NSpid")).endsWith("\t" + ready[2]);
      assertThat(napper.toString()).contains("sys.stdin.readline()", "\"native\"");
      assertThat(report.at("/runtimes/0/path").asString()).isEqualTo(folder + "/python");
    }
  }

  @Test
  void aProcessInAChrootIsReadThroughItsOwnRoot() {
    String script =
        "mount -t tmpfs none .; cd \"$PWD\"; cp \"$1\" app.py; for d in usr lib lib64 proc; do"
            + " mkdir $d; mount --rbind /$d $d; done; exec /usr/sbin/chroot . \"$0\" /app.py";
    Command command = Command.of("sh", "-ec", script, Python.DEBIAN.executable(), SLEEPER);
    try (Child child = command.under(Project.tool("unshare"), "-rm").in(folder).start()) {
      child.readLine();
      JsonNode report = dump(child.pid());
      assertThat(report.toString()).contains("sys.stdin.readline()");
      assertThat(report.at("/runtimes/0/path").asString()).startsWith("/usr/bin/python3");
    }
  }

  /** Copies the interpreter and one of its libraries, and says how to run the copies. */
  private List<Object> copyOfPython() {
    Command.of("cp", Python.DEBIAN.executable(), folder.resolve("python")).output();
    Command.of("cp", SLEEPER, "/lib/x86_64-linux-gnu/libz.so.1", folder).output();
    return List.of("env", "LD_LIBRARY_PATH=" + folder, folder + "/python", folder + "/sleeper.py");
  }

  private void replaceBinaries(boolean upgrade) throws IOException {
    for (String name : List.of("python", "libz.so.1")) {
      Files.delete(folder.resolve(name));
      if (upgrade) {
        Files.copy(Path.of("/bin/true"), folder.resolve(name));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void binariesThatWereDeletedOrReplacedAreStillRead(boolean upgrade) throws IOException {
    try (Child child = Processes.asNobody(folder, copyOfPython()).start()) {
      child.readLine();
      replaceBinaries(upgrade);
      JsonNode asRoot = dump(child.pid(), "--native");
      assertThat(functions(asRoot)).contains("nap", "Py_RunMain");
      assertThat(asRoot.toString()).doesNotContain("deleted or replaced");

      Command command = Processes.asNobody(folder, "checkout/pydx", "dump", "--json", "--native");
      JsonNode asOwner = command.args(child.pid()).run().expect(0).json();
      assertThat(functions(asOwner)).contains("nap", "Py_RunMain");
      assertThat(asOwner.toString())
          .contains("libz.so.1 has been deleted or replaced")
          .doesNotContain("python has been deleted");
    }
  }

  @Test
  void aProcessOfAnotherUserIsRefusedWithTheRemedy() {
    try (Child child = Command.of(python("sleeper.py")).start()) {
      child.readLine();
      assertRefused(
          Processes.asNobody(folder, "checkout/pydx", "dump", child.pid()), "user 0", "sudo");
      assertRefused(
          Command.pydx("dump", child.pid()).under("setpriv", "--bounding-set=-sys_ptrace"),
          "CAP_SYS_PTRACE",
          "--cap-add");
    }
  }

  @Test
  void aPidThatIsGoneOrAZombieIsRefused() {
    assertRefused(Command.pydx("dump", 4194305), "no process has pid 4194305");
    String script = "import os; pid = os.fork() or os._exit(0); print(pid); input()";
    try (Child child = Python.DEBIAN.command("-c", script).start()) {
      String zombie = child.readLine();
      Processes.awaitState(zombie, "Z");
      assertRefused(Command.pydx("dump", zombie), "zombie");
    }
  }

  @Test
  void aKernelThreadIsRefused() {
    assumeTrue(
        Files.exists(Path.of("/proc/2")) && Processes.status(2, "Name").equals("kthreadd"),
        "kernel threads are hidden in this pid namespace");
    assertRefused(Command.pydx("dump", 2), "kernel thread");
  }

  @Test
  void a32BitProcessIsRefused() {
    Path program = Compiler.build("control/pause32.c", "pause32", "-m32", "-nostdlib", "-static");
    try (Child child = Command.of(program).start()) {
      child.readLine();
      assertRefused(Command.pydx("dump", child.pid()), "32-bit");
    }
  }
}
