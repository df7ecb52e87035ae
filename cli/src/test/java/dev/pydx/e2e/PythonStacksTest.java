package dev.pydx.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.binary.FileSource;
import dev.pydx.binary.elf.ElfFile;
import dev.pydx.binary.elf.Segment;
import dev.pydx.testing.Command;
import dev.pydx.testing.Project;
import dev.pydx.testing.Python;
import dev.pydx.testing.Staged;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

class PythonStacksTest {
  @TempDir Path folder;

  static List<Python> oneOfEachFrameKind() {
    return Python.some("2.7", "3.10", "3.12", "3.14t", "debian");
  }

  static List<Python> lendingThreadStates() {
    return Python.some("3.10", "3.12", "debian");
  }

  static List<Python> withCFrames() {
    return Python.some("3.12", "debian");
  }

  static List<Python> withJit() {
    return Python.some("3.13", "3.15", "3.14");
  }

  @ParameterizedTest
  @MethodSource("dev.pydx.testing.Python#all")
  void stacksAreTheInterpretersOwnLiveAndFromAnyCore(Python python) throws IOException {
    try (Staged program = Staged.start(Staged.command(python, "stacks.py"), folder)) {
      PythonDump.of(program.pid()).assertAgreesWith(program);
      Path core = program.core();
      for (PythonDump dump : List.of(PythonDump.of(core), PythonDump.withoutBinaries(core))) {
        dump.assertAgreesWith(program);
        assertThat(dump.runtimes()).hasSize(1);
        JsonNode runtime = dump.runtimes().getFirst();
        assertThat(runtime.path("version").asString()).isEqualTo(python.version());
        assertThat(runtime.path("free_threaded").asBoolean()).isEqualTo(python.freeThreaded());
        assertThat(runtime.path("initialized").asBoolean()).isTrue();
      }
      cutOffTheMainStack(core);
      PythonDump.of(core).assertAgreesWith(program);
    }
  }

  /** The kernel writes memory in order of address, and the main thread's stack is the last. */
  private static void cutOffTheMainStack(Path core) throws IOException {
    try (FileSource source = new FileSource(core);
        RandomAccessFile file = new RandomAccessFile(core.toFile(), "rw")) {
      List<Segment> segments = ElfFile.open(source).segments();
      file.setLength(segments.stream().filter(Segment::writable).toList().getLast().offset());
    }
  }

  @ParameterizedTest
  @MethodSource("withJit")
  void linesAreExactUnderTheJit(Python python) {
    Command command = Staged.command(python, "stacks.py").env("PYTHON_JIT", 1);
    try (Staged program = Staged.start(command, folder)) {
      PythonDump.of(program.pid()).assertAgreesWith(program);
    }
  }

  @ParameterizedTest
  @MethodSource("oneOfEachFrameKind")
  void threadsAreFoundAfterAForkInAnotherPidNamespace(Python python) {
    Command command =
        Staged.command(python, "stacks.py", "fork")
            .under(Project.tool("unshare"), "--user", "--map-root-user", "--pid", "--fork");
    try (Staged program = Staged.start(command, folder)) {
      PythonDump.of(program.pid()).assertAgreesWith(program);
      PythonDump.of(program.pid(), "--nonblocking").assertAgreesWith(program);
    }
  }

  @ParameterizedTest
  @CsvSource({"20000, 20001, complete", "100500, 100000, limit"})
  void aDeepStackIsReadUpToTheLimit(int depth, int frames, String end) {
    try (Staged program = Staged.start(Staged.command(Python.DEBIAN, "limit.py", depth), folder)) {
      JsonNode thread = PythonDump.of(program.pid()).thread(program.pid());
      assertThat(thread.path("frames").size()).isEqualTo(frames);
      assertThat(thread.path("end").asString()).isEqualTo(end);
    }
  }

  @ParameterizedTest
  @MethodSource("oneOfEachFrameKind")
  void aDamagedChainKeepsItsFramesAndSaysWhyItEnds(Python python) {
    Map.of("cycle", "cycle", "wild", "unreadable", "junk", "unreadable")
        .forEach((damage, end) -> {
          try (Staged program = Staged.start(Staged.command(python, "relink.py", damage), folder)) {
            JsonNode thread = PythonDump.of(program.pid()).thread(program.pid());
            assertThat(PythonDump.functions(thread)).containsExactly("inner", "middle");
            assertThat(thread.path("end").asString()).as(damage).isEqualTo(end);
          }
        });
  }

  @ParameterizedTest
  @MethodSource("dev.pydx.testing.Python#all")
  void aThreadInASubInterpreterShowsItsFramesInBoth(Python python) {
    try (Staged program = Staged.start(Staged.extended(python, "interpreters.py", "own"), folder)) {
      PythonDump live = PythonDump.of(program.pid());
      for (PythonDump dump : List.of(live, PythonDump.withoutBinaries(program.core()))) {
        assertThat(PythonDump.functions(dump.thread("host")))
            .startsWith("inside", "<module>", "host");
        assertThat(dump.frame("host", "inside").path("interpreter").asInt(0)).isEqualTo(1);
        assertThat(dump.frame("host", "host").path("interpreter").asInt(0)).isZero();
      }
    }
  }

  @ParameterizedTest
  @MethodSource("lendingThreadStates")
  void aBorrowedThreadStateBelongsToTheThreadThatRunsIt(Python python) {
    Command command = Staged.extended(python, "interpreters.py", "borrowed");
    try (Staged program = Staged.start(command, folder)) {
      PythonDump dump = PythonDump.of(program.core());
      assertThat(PythonDump.functions(dump.thread("host")))
          .startsWith("inside", "<module>", "host");
      assertThat(PythonDump.functions(dump.thread(program.pid()))).doesNotContain("inside");
    }
  }

  @ParameterizedTest
  @MethodSource("withCFrames")
  void aThreadCaughtEnteringTheEvaluationLoopKeepsItsStack(Python python) {
    try (Staged program = Staged.start(Staged.command(python, "entering.py"), folder)) {
      JsonNode thread = PythonDump.of(program.pid()).thread("entering");
      assertThat(PythonDump.functions(thread))
          .containsExactly("park", "run", "run", "_bootstrap_inner", "_bootstrap");
      assertThat(thread.path("end").asString()).isEqualTo("complete");
    }
  }
}
