package dev.pydx.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler;
import dev.pydx.testing.Project;
import dev.pydx.testing.Python;
import dev.pydx.testing.Result;
import dev.pydx.testing.Staged;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class PythonDiscoveryTest {
  private static final String REPORT = "import stage; stage.report()";
  private static final List<String> ARCHIVE_NEEDS = List.of("-lm", "-lz", "-lexpat");

  @TempDir Path folder;

  static List<Python> withLibrary() {
    return Python.some("2.7", "3.6", "3.8", "3.12", "3.14t", "debian");
  }

  private static Path library(Python python) {
    String name = python.ask("sysconfig.get_config_var('LDVERSION') or sys.version[:3]");
    return Path.of(python.ask("sysconfig.get_config_var('LIBDIR')"), "libpython" + name + ".so");
  }

  private static Path debianArchive(String suffix) {
    String folder = Python.DEBIAN.ask("sysconfig.get_config_var('LIBPL')");
    String version = Python.DEBIAN.ask("sysconfig.get_python_version()");
    return Path.of(folder, "libpython" + version + suffix);
  }

  private static List<String> summaries(PythonDump dump) {
    return dump.runtimes().stream()
        .map(each -> each.path("version").asString("?") + " " + each.path("phase").asString(""))
        .toList();
  }

  private void assertEmbeds(Python python, Command application) {
    application.env("PYTHONHOME", python.prefix()).env("PYTHONPATH", Project.program("python"));
    try (Staged program = Staged.start(application, folder)) {
      PythonDump live = PythonDump.of(program.pid());
      live.assertAgreesWith(program);
      assertThat(summaries(live)).containsExactly(python.version() + " running");
      PythonDump bare = PythonDump.withoutBinaries(program.core());
      bare.assertAgreesWith(program);
      assertThat(summaries(bare)).containsExactly(python.version() + " running");
    }
  }

  @ParameterizedTest
  @MethodSource("withLibrary")
  void findsARuntimeWhoseVariablesAnApplicationCopied(Python python) {
    Path library = library(python);
    Path application =
        Compiler.build(
            "python/application.c",
            "application",
            "-DSTATE=" + (python.atLeast(3, 7) ? "_PyRuntime" : "_PyThreadState_Current"),
            List.of("-s", "-no-pie", "-fno-pic", library, "-Wl,-rpath," + library.getParent()));
    assertThat(Command.of("readelf", "-r", application).output()).contains("R_X86_64_COPY");
    assertEmbeds(python, Command.of(application, REPORT));
  }

  @ParameterizedTest
  @MethodSource("withLibrary")
  void findsAStrippedLibraryLoadedUnderAnotherName(Python python) {
    Path renamed = folder.resolve("engine.bin");
    Command.of(Project.tool("strip"), "-o", renamed, library(python)).output();
    Path application = Compiler.build("python/application.c", "loader", "-DLOAD");
    assertEmbeds(python, Command.of(application, REPORT, renamed));
  }

  @Test
  void findsARuntimeInAStrippedApplicationThatExportsNothing() {
    Path application =
        Compiler.build(
            "python/application.c",
            "closed",
            List.of("-DSTATE=_PyRuntime", "-s", "-no-pie", debianArchive(".a"), ARCHIVE_NEEDS));
    // Without exports no extension module loads, and json falls back on Python code.
    assertEmbeds(Python.DEBIAN, Command.of(application, REPORT));
  }

  @ParameterizedTest
  @CsvSource({"local, 3.14", "deep, 3.9", "namespace, 3.12", "local, 2.7"})
  void listsASecondRuntimeThatNeverStartedAfterTheRunningOne(String how, String other) {
    Python second = new Python(other);
    Command command = Staged.command(Python.DEBIAN, "second_runtime.py", how, library(second));
    try (Staged program = Staged.start(command, folder)) {
      PythonDump live = PythonDump.of(program.pid());
      live.assertAgreesWith(program);
      String running = Python.DEBIAN.version() + " running";
      assertThat(summaries(live)).containsExactly(running, second.version() + " uninitialized");
      // Before 3.13, only the read-only pages of an unused runtime hold its version.
      assertThat(summaries(PythonDump.withoutBinaries(program.core())))
          .containsExactly(
              running, (second.atLeast(3, 13) ? second.version() : "?") + " uninitialized");
    }
  }

  @Test
  void findsARuntimeHiddenInAStrippedExtension() {
    Path extension =
        Compiler.build(
            "python/private_copy.c",
            "private.so",
            List.of("-shared", "-fPIC", "-s", "-Wl,--exclude-libs,ALL"),
            List.of(debianArchive("-pic.a"), ARCHIVE_NEEDS));
    Python host = new Python("3.14");
    Command command = Staged.command(host, "second_runtime.py", "local", extension);
    try (Staged program = Staged.start(command, folder)) {
      PythonDump dump = PythonDump.of(program.pid());
      assertThat(summaries(dump))
          .containsExactly(host.version() + " running", Python.DEBIAN.version() + " uninitialized");
      assertThat(dump.runtimes().getLast().path("path").asString()).endsWith("/private.so");
    }
  }

  @Test
  void aForwarderIsNoRuntime() {
    Python python = new Python("3.12");
    Path forwarder = library(python).resolveSibling("libpython3.so");
    Command command = Staged.command(python, "second_runtime.py", "local", forwarder);
    try (Staged program = Staged.start(command, folder)) {
      assertThat(Command.of("cat", "/proc/" + program.pid() + "/maps").output())
          .contains("libpython3.so");
      assertThat(PythonDump.of(program.pid()).runtimes())
          .isNotEmpty()
          .noneMatch(runtime -> runtime.path("path").asString().endsWith("libpython3.so"));
    }
  }

  @ParameterizedTest
  @MethodSource("dev.pydx.testing.Python#all")
  void followsARuntimeThroughItsShutdown(Python python) {
    try (Staged program = Staged.start(Staged.extended(python, "shutdown.py"), folder)) {
      PythonDump during = PythonDump.of(program.pid());
      assertThat(summaries(during)).containsExactly(python.version() + " finalizing");
      assertThat(PythonDump.functions(during.thread(program.pid()))).containsExactly("__del__");
      program.child().writeLine("");
      program.child().readLine();
      String finalized = python.version() + " finalized";
      assertThat(summaries(PythonDump.of(program.pid()))).containsExactly(finalized);
      if (python.atLeast(3, 7)) {
        assertThat(summaries(PythonDump.withoutBinaries(program.core())))
            .containsExactly(finalized);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "031000f0, no layout for Python 3.16.0",
    "030f00a3, no layout for Python 3.15.0a3",
    "030c00f0, does not have the layout of Python 3.12.0",
    "030d00f0, does not have the layout of Python 3.13.0"
  })
  void aVersionWithoutAFittingLayoutGetsAMessageAndNoFrames(String hex, String message) {
    Command command = Staged.command(new Python("3.15"), "pretend.py", hex);
    try (Staged program = Staged.start(command, folder)) {
      Result result = Command.pydx("dump", program.pid()).run();
      assertThat(result.out() + result.err()).contains(message).doesNotContain("stage.py");
    }
  }

  @Test
  void aPatchReleaseWithMovedFieldsIsReadByItsOwnOffsets() {
    Command command = Staged.command(new Python("3.14.3"), "pretend.py", "030e63f0");
    try (Staged program = Staged.start(command, folder)) {
      PythonDump dump = PythonDump.of(program.pid());
      dump.assertAgreesWith(program);
      assertThat(summaries(dump)).containsExactly("3.14.99 running");
    }
  }
}
