package dev.pydx.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Command;
import dev.pydx.testing.Cores;
import dev.pydx.testing.Python;
import dev.pydx.testing.Staged;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PythonThreadStateTest {
  @TempDir Path folder;

  static List<Python> oneOfEachGilKind() {
    return Python.some("2.7", "3.8", "3.12", "3.13", "3.14t", "debian");
  }

  static List<Python> freeThreaded() {
    return Python.some("3.13t", "3.14t");
  }

  /** Those whose generations can be found, and show that references are being counted. */
  static List<Python> oneOfEachCollectorKind() {
    return Python.some("3.7", "3.8", "3.13", "3.14", "3.15", "debian");
  }

  private static List<String> gilStates(PythonDump dump) {
    return List.of(dump.gil("MainThread"), dump.gil("eager"), dump.gil("idle"));
  }

  @ParameterizedTest
  @MethodSource("dev.pydx.testing.Python#all")
  void oneThreadHoldsTheGilOneWaitsAndOneHasReleasedIt(Python python) {
    List<String> expected = List.of("held", "waiting", "released");
    Command command =
        Staged.command(python, "gil.py").env("PYTHON_GIL", python.freeThreaded() ? 1 : null);
    try (Staged program = Staged.start(command, folder)) {
      PythonDump live = PythonDump.once(program.pid(), dump -> gilStates(dump).equals(expected));
      assertThat(gilStates(live)).isEqualTo(expected);
      assertThat(live.thread("idle").path("collecting").asString("")).isEqualTo("false");
    }
  }

  @ParameterizedTest
  @MethodSource("freeThreaded")
  void withoutAGilAttachedIsHeldAndNobodyWaits(Python python) {
    List<String> expected = List.of("held", "released", "released");
    try (Staged program = Staged.start(Staged.command(python, "gil.py"), folder)) {
      PythonDump live = PythonDump.once(program.pid(), dump -> gilStates(dump).equals(expected));
      assertThat(gilStates(live)).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @MethodSource("oneOfEachGilKind")
  void theLastHolderOfTheGilHasItOnlyIfItCrashedWithIt(Python python) throws IOException {
    for (String state : List.of("held", "released")) {
      Path own = Files.createDirectory(folder.resolve(state));
      Path core = Cores.ofCrash(Staged.command(python, "gil.py", state), own);
      assertThat(PythonDump.of(core).gil("MainThread")).isEqualTo(state);
    }
  }

  @ParameterizedTest
  @MethodSource("dev.pydx.testing.Python#all")
  void aCollectorThatReleasedTheGilIsNamedOrNobodyIs(Python python) {
    try (Staged program = Staged.start(Staged.command(python, "collecting.py"), folder)) {
      // A free-threaded collector leaves no trace of its thread.
      assertThat(collecting(PythonDump.of(program.core())))
          .isEqualTo(
              python.freeThreaded() ? List.of("", "", "") : List.of("true", "false", "false"));
    }
  }

  @ParameterizedTest
  @MethodSource("oneOfEachCollectorKind")
  void aThreadThatCrashedWhileCountingReferencesIsCollecting(Python python) {
    Path core = Cores.ofCrash(Staged.extended(python, "collecting.py", "traverse"), folder);
    assertThat(collecting(PythonDump.of(core))).containsExactly("true", "false", "false");
  }

  private static List<String> collecting(PythonDump dump) {
    return List.of("collector", "bystander", "MainThread").stream()
        .map(name -> dump.thread(name).path("collecting").asString(""))
        .toList();
  }
}
