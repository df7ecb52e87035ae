package dev.pydx.e2e;

import static dev.pydx.e2e.Processes.PYDX;
import static dev.pydx.e2e.Processes.python;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Child;
import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler;
import dev.pydx.testing.Python;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** "run" as a job of a shell, on a real terminal. */
class JobControlTest {
  private Child shell;

  /** Starts the job, and returns the pid that its program prints. */
  private String start(Object... command) {
    shell = Command.of(python("terminal.py", PYDX, "run", "--")).args(command).start();
    return ask("read").substring("ready ".length());
  }

  private String ask(String... actions) {
    String answer = "";
    for (String action : actions) {
      shell.writeLine(action);
      answer = shell.readLine();
    }
    return answer;
  }

  private void assertRunsToItsEnd() {
    assertThat(ask("type more", "read")).isEqualTo("echo more");
    assertThat(ask("type ^D", "wait")).isEqualTo("exit 0");
  }

  @AfterEach
  void endShell() {
    shell.close();
  }

  @Test
  void eachSignalReachesTheCommandExactlyOnce() {
    start(python("listener.py"));
    assertThat(ask("type ^C", "read")).isEqualTo("SIGINT");
    assertThat(ask("type ^\\", "read")).isEqualTo("SIGQUIT");
    // Many rounds, because the two copies of a signal race each other.
    for (int round = 0; round < 20; round++) {
      for (String signal :
          List.of("SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT", "SIGUSR2", "SIGRTMIN")) {
        assertThat(ask("kill " + signal, "read")).isEqualTo(signal);
        assertThat(ask("killpg " + signal, "read")).isEqualTo(signal);
        // pydx forwards in order, so a second copy would come before this one.
        assertThat(ask("kill SIGUSR1", "read")).isEqualTo("SIGUSR1");
      }
    }
    assertRunsToItsEnd();
  }

  @ParameterizedTest
  @CsvSource({"type ^C, 130", "kill SIGTERM, 143", "killpg SIGHUP, 129"})
  void aSignalThatEndsTheCommandGivesItsStatus(String action, int status) {
    start("sh", "-c", "echo ready $$; exec cat");
    assertThat(ask(action, "wait")).isEqualTo("exit " + status);
  }

  @ParameterizedTest
  @ValueSource(strings = {"type ^Z", "kill SIGTSTP"})
  void aJobStopsAndComesBack(String stop) {
    String pid = start(python("listener.py"));
    for (int round = 0; round < 2; round++) {
      assertThat(ask(stop, "wait")).isEqualTo("stopped SIGTSTP");
      assertThat(Processes.status(pid, "State")).containsIgnoringCase("t (");
      assertThat(ask("fg", "type back", "read")).isEqualTo("echo back");
    }
    assertRunsToItsEnd();
  }

  @ParameterizedTest
  @ValueSource(strings = {"exec \"$@\"", "\"$@\"; exit"})
  void aHandlerForCtrlZRunsBeforeTheJobStops(String wrapper) {
    start("sh", "-c", wrapper, "-", python("suspender.py"));
    assertThat(ask("type ^Z", "wait")).isEqualTo("stopped SIGTSTP");
    assertThat(ask("read")).isEqualTo("tidied");
    ask("fg");
    assertRunsToItsEnd();
  }

  @Test
  void aCommandThatCannotBeTracedIsStillAJob() {
    Path filter = Compiler.build("control/deny_ptrace.c", "deny_ptrace");
    shell =
        Command.of(python("terminal.py", filter, "error", PYDX, "run", "--", python("listener.py")))
            .start();
    assertThat(ask("read")).contains("seccomp");
    assertThat(ask("read")).startsWith("ready");
    assertThat(ask("type ^C", "read")).isEqualTo("SIGINT");
    assertThat(ask("kill SIGTERM", "read")).isEqualTo("SIGTERM");
    assertThat(ask("type ^Z", "wait")).isEqualTo("stopped SIGTSTP");
    ask("fg");
    assertRunsToItsEnd();
  }

  @Test
  void aHangupReachesTheCommandWhenPydxLeadsTheSession() {
    String script =
        """
        import os, pty, sys
        pid, terminal = pty.fork()
        if pid == 0:
            os.execv(sys.argv[1], sys.argv[1:])
        os.read(terminal, 1)
        os.close(terminal)
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        """;
    shell =
        Python.DEBIAN
            .command("-c", script, PYDX, "run", "--", "sh", "-c", "echo; exec sleep 999")
            .start();
    assertThat(shell.readLine()).isEqualTo("129");
  }

  @Test
  void aBackgroundJobStopsWhenItReadsTheTerminal() {
    start(python("suspender.py"));
    assertThat(ask("type suspend", "wait")).startsWith("stopped");
    assertThat(ask("bg", "wait")).isEqualTo("stopped SIGTTIN");
    ask("fg");
    assertRunsToItsEnd();
  }

  @Test
  void aCommandThatAnotherProcessStopsCanBeContinuedByItsPid() {
    String pid = start(python("listener.py"));
    Processes.kill("STOP", pid);
    Processes.awaitState(pid, "t");
    Processes.kill("CONT", pid);
    assertRunsToItsEnd();
  }
}
