package dev.pydx.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Child;
import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler;
import dev.pydx.testing.Compiler.Build;
import dev.pydx.testing.Python;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/**
 * What should not be in one process: an error where it caused the crash, else a warning at most.
 */
class LoadingFaultTest {
  private static final Python OLD = new Python("3.10");
  private static final Python NEW = new Python("3.14");
  private static final Python FREE = new Python("3.14t");

  @TempDir Path folder;

  private static Path plugin(Python linked, Build build) {
    Path lib = linked.prefix().resolve("lib");
    return Compiler.build(
        "faults/plugin.c",
        "libplugin.so",
        "-shared",
        "-fPIC",
        "-I" + linked.include(),
        build.flags(),
        "-L" + lib,
        "-Wl,-rpath," + lib,
        "-lpython" + linked.name());
  }

  @ParameterizedTest
  @CsvSource({
    "debian, 3.10, STRIPPED",
    "3.14, 2.7, DEBUG",
    "3.12, 3.12, STRIPPED",
    "3.8, 3.14, DEBUG"
  })
  void aCallReachesASecondRuntime(Python running, Python second, Build build) {
    Verdict verdict =
        Verdict.of(Faults.scene(running, "deep_call", plugin(second, build), "plugin_run"), folder);
    verdict.is("duplicate-runtime", "proven").blames("libplugin.so");
    JsonNode runtimes = verdict.finding().at("/details/runtimes");
    assertThat(runtimes.findValuesAsString("version"))
        .containsExactly(running.version(), second.version());
    assertThat(runtimes.findValuesAsString("phase")).containsExactly("running", "uninitialized");
    assertThat(verdict.detail("crashed_in")).contains("libpython" + second.name());
    assertThat(verdict.live().get("findings")).hasSize(1);
  }

  @Test
  void aSecondRuntimeThatNothingCallsIsAWarning() {
    onlyWarns("duplicate-runtime", Python.DEBIAN, List.of(plugin(OLD, Build.STRIPPED)));
  }

  @Test
  void twoOpenMpRuntimesAbort() throws IOException {
    Path first = Python.SCIENCE.prefix().resolve("lib/libomp.so");
    Path second = Files.copy(first, folder.resolve("libiomp5.so"));
    Verdict verdict =
        Verdict.of(Faults.scene(Python.DEBIAN, "start_openmp", first, second), folder);
    verdict.is("library-clash").says("two copies of OpenMP", "from llvm-openmp");
    assertThat(verdict.detail("copies")).contains(first.toRealPath().toString(), second.toString());
  }

  @ParameterizedTest
  @CsvSource({
    "libssl.so.1.1, libssl.so.3, DEBUG",
    "libQt5Core.so.5, libQt5Core-0a1b2c3d.so.5.15, STRIPPED"
  })
  void oneCopyIsHandedWhatTheOtherMade(String first, String second, Build build) {
    Path maker = Faults.library(first, build);
    Path user = Faults.library(second, build);
    Verdict.of(Faults.scene(NEW, "mixed_copies", maker, user), folder)
        .is("library-clash", "likely")
        .says(maker.toString(), user.toString());
  }

  @Test
  void aCrashInALibraryThatIsLoadedOnceIsNoClash() {
    Path library = Faults.library("libssl.so.3", Build.STRIPPED);
    Path unrelated = Faults.library("libhandles.so", Build.STRIPPED);
    Verdict.of(Faults.scene(NEW, "mixed_copies", unrelated, library), folder)
        .is("null-dereference");
  }

  @Test
  void aBadArgumentToOneOfTwoCopiesIsNoClash() {
    Path unused = Faults.library("libssl.so.1.1", Build.STRIPPED);
    Path used = Faults.library("libssl.so.3", Build.STRIPPED);
    Verdict verdict =
        Verdict.of(Faults.scene(NEW, "bad_handle", unused, used), folder).is("null-dereference");
    assertThat(verdict.live().at("/findings/1/kind").asString()).isEqualTo("library-clash");
  }

  @Test
  void anExtensionsOwnNullIsItsOwnBugInAnyPython() {
    Path extension = Faults.extension("pointers", OLD, Build.DEBUG);
    Verdict verdict =
        Verdict.of(Faults.scene(NEW, "call_in", extension, "null_read"), folder)
            .is("null-dereference");
    assertThat(verdict.live().at("/findings/1/kind").asString()).isEqualTo("abi-mismatch");
  }

  @Test
  void twoCopiesOfTheCxxLibraryThatDidNoHarmAreAWarning() {
    Path system = Path.of(Command.of("g++", "-print-file-name=libstdc++.so.6").output().strip());
    Path conda = Python.SCIENCE.prefix().resolve("lib/libstdc++.so.6");
    onlyWarns("library-clash", Python.DEBIAN, List.of(system, conda));
  }

  @Test
  void copiesThatWheelsKeepPrivateAreNoFinding() {
    List<Path> vendored =
        List.of(
                "libgfortran-040039e1.so.5.0.0", "libgfortran-040039e1-0352e75f.so.5.0.0",
                "libgomp-a34b3233.so.1.0.0", "libgomp-24e2ab19.so.1.0.0",
                "libcrypto-fb8d5b21.so.3", "libcrypto.so.3")
            .stream()
            .map(name -> Faults.library(name, Build.STRIPPED))
            .toList();
    assertThat(live(Faults.scene(Python.DEBIAN, "beside", "wait", vendored)).get("findings"))
        .isEmpty();
  }

  @Test
  void numpyAndScipyAreNoFinding() {
    String program =
        "import sys, ssl, numpy, scipy.linalg, scipy.sparse, scipy.stats;"
            + "scipy.linalg.inv(numpy.eye(200)); print('ready'); sys.stdin.read()";
    assertThat(live(Python.SCIENCE.command("-c", program)).get("findings")).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void anExtensionForTheGilCrashesAFreeThreadedPython(Build build) {
    Path extension = Faults.extension("layouts", NEW, build);
    Verdict.of(Faults.scene(FREE, "call_in", extension, "caller_line"), folder)
        .is("abi-mismatch", "proven")
        .says("with the GIL", FREE.version())
        .blames("layouts.so");
  }

  @Test
  void debugInfoShowsAnExtensionForAnotherVersion() {
    Path extension = Faults.extension("layouts", OLD, Build.DEBUG);
    Verdict.of(Faults.scene(NEW, "call_in", extension, "caller_line"), folder)
        .is("abi-mismatch", "likely")
        .says("built for Python 3.10", "debug info");
  }

  @Test
  void aFileNameShowsAnExtensionForAnotherVersion() throws IOException {
    Verdict.of(Faults.scene(NEW, "call_in", tagged(), "caller_line"), folder)
        .is("abi-mismatch", "likely")
        .says("built for Python 3.10", "file name");
  }

  @Test
  void anExtensionForAnotherVersionThatDidNoHarmIsAWarning() throws IOException {
    onlyWarns("abi-mismatch", Python.DEBIAN, List.of(tagged()));
    Path plain = Faults.library("plain.cpython-39-x86_64-linux-gnu.so", Build.STRIPPED);
    assertThat(live(Faults.scene(Python.DEBIAN, "beside", "wait", plain)).get("findings"))
        .isEmpty();
  }

  @Test
  void anExtensionInItsOwnPythonIsSound() {
    Verdict.none(Faults.call("layouts.caller_line", FREE, Build.DEBUG), folder);
    Verdict.of(Faults.call("pointers.null_read", FREE, Build.DEBUG), folder).is("null-dereference");
  }

  private Path tagged() throws IOException {
    return Files.copy(
        Faults.extension("layouts", OLD, Build.STRIPPED),
        folder.resolve("layouts.cpython-310-x86_64-linux-gnu.so"));
  }

  /**
   * The hazard is a warning in a live process, and stays one beside a crash that it did not cause.
   */
  private void onlyWarns(String kind, Python python, List<Path> libraries) {
    JsonNode findings = live(Faults.scene(python, "beside", "wait", libraries)).get("findings");
    assertThat(findings.findValuesAsString("kind")).containsExactly(kind);
    assertThat(findings.findValuesAsString("severity")).containsExactly("warning");
    Command crashing =
        Faults.scene(python, "beside", "crash", libraries)
            .env("PYTHONPATH", Faults.extension("pointers", python, Build.STRIPPED).getParent());
    Verdict verdict = Verdict.of(crashing, folder).is("null-dereference", "proven");
    assertThat(verdict.live().get("findings").findValuesAsString("kind"))
        .containsExactly("null-dereference", kind);
  }

  private static JsonNode live(Command command) {
    try (Child child = command.start()) {
      child.readLine();
      JsonNode report = Command.pydx("diagnose", "--json", child.pid()).run().expect(0).json();
      Command.pydx("diagnose", "--fail-on", "warning", child.pid())
          .run()
          .expect(report.get("findings").isEmpty() ? 0 : 1);
      return Schema.valid(report);
    }
  }
}
