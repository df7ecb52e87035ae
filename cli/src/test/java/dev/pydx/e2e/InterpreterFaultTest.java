package dev.pydx.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler;
import dev.pydx.testing.Compiler.Build;
import dev.pydx.testing.Project;
import dev.pydx.testing.Python;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Crashes that only the interpreter's state tells from a plain null pointer. */
class InterpreterFaultTest {
  @TempDir Path folder;

  static Stream<Arguments> everyPython() {
    return builds(Python.all());
  }

  /** Each interpreter gets the stripped build, and one the debug build too. */
  private static Stream<Arguments> builds(List<Python> pythons) {
    return Stream.concat(
        pythons.stream().map(python -> Arguments.of(python, Build.STRIPPED)),
        Stream.of(Arguments.of(pythons.getFirst(), Build.DEBUG)));
  }

  @ParameterizedTest
  @MethodSource("everyPython")
  void theApiIsCalledAfterReleasingTheGil(Python python, Build build) {
    Verdict verdict = Verdict.of(Faults.call("states.error_without_gil", python, build), folder);
    verdict
        .is("missing-thread-state", "proven")
        .says("PyErr_SetString", "call.py:8")
        .blames("states.so");
    assertThat(verdict.detail("thread_state")).isEqualTo("detached");
  }

  @ParameterizedTest
  @MethodSource("everyPython")
  void theApiIsCalledFromAForeignThread(Python python, Build build) {
    Verdict verdict = Verdict.of(Faults.call("states.foreign_thread", python, build), folder);
    verdict.is("missing-thread-state", "proven").blames("states.so");
    assertThat(verdict.detail("thread_state")).isEqualTo("none");
    assertThat(verdict.live().at("/threads/0/crashed").asBoolean()).isTrue();
    assertThat(verdict.live().at("/threads/0").has("ident")).isFalse();
  }

  @ParameterizedTest
  @EnumSource
  void aFatalErrorAboutTheGilIsOnlyASymptom(Build build) {
    Verdict.of(Faults.call("states.state_without_gil", build), folder)
        .is("missing-thread-state", "proven")
        .says("must be called with the GIL held");
  }

  @Test
  void aThreadWithoutTheGilIsSuspectedWhenAnotherCrashes() {
    Python python = new Python("3.14");
    String path =
        Faults.extension("states", python, Build.STRIPPED).getParent()
            + ":"
            + Faults.extension("pointers", python, Build.STRIPPED).getParent();
    Verdict.of(Faults.scene(python, "racing_thread").env("PYTHONPATH", path), folder)
        .is("missing-thread-state", "likely")
        .says("PyList_Reverse")
        .blames("states.so");
  }

  @ParameterizedTest
  @EnumSource
  void aForeignThreadsOwnNullPointerIsNoMissingState(Build build) {
    Verdict.of(Faults.call("states.foreign_thread_null", build), folder)
        .is("null-dereference", "proven");
  }

  @ParameterizedTest
  @MethodSource("everyPython")
  void aForeignThreadThatTookTheGilHasItsState(Python python, Build build) {
    Verdict.of(Faults.call("states.foreign_thread_with_gil", python, build), folder)
        .is("null-dereference");
  }

  @ParameterizedTest
  @MethodSource("everyPython")
  void aFatalErrorGivesItsMessage(Python python, Build build) {
    Verdict verdict = Verdict.of(Faults.call("aborts.fatal", python, build), folder);
    verdict.is("fatal-error", "proven").blames("aborts.so");
    assertThat(verdict.detail("message")).endsWith("the index is out of date");
  }

  static Stream<Arguments> crashingOnLateDecref() {
    return builds(
        Python.some("3.8 3.9 3.10 3.11 3.12 3.13 3.13t 3.14 3.14t 3.15 debian".split(" ")));
  }

  @ParameterizedTest
  @MethodSource("crashingOnLateDecref")
  void anExitHandlerUsesTheInterpreterTooLate(Python python, Build build) {
    Verdict.of(Faults.call("states.decref_at_exit", python, build), folder)
        .is("shutdown-race", "proven")
        .says("runs from exit()")
        .blames("states.so");
  }

  static Stream<Arguments> crashingOnLateThread() {
    return builds(Python.some("2.7", "3.6", "3.7", "3.10", "3.13", "debian"));
  }

  @ParameterizedTest
  @MethodSource("crashingOnLateThread")
  void aThreadAsksForTheGilTooLate(Python python, Build build) {
    Verdict.of(Faults.call("states.thread_at_exit", python, build), folder)
        .is("shutdown-race", "proven")
        .says("PyGILState_Ensure")
        .blames("states.so");
  }

  static Stream<Arguments> endingDaemonThreads() {
    return builds(Python.some("3.8", "3.12", "debian"));
  }

  @ParameterizedTest
  @MethodSource("endingDaemonThreads")
  void aDaemonThreadIsEndedInsideADestructor(Python python, Build build) {
    Command command =
        python
            .command(Project.program("faults/late_daemon.py"))
            .env("PYTHONPATH", Faults.extension("daemon", python, build).getParent());
    Verdict.of(command, folder).is("shutdown-race").says("daemon").blames("daemon.so");
  }

  @ParameterizedTest
  @EnumSource
  void anExitHandlersOwnNullPointerIsNoShutdownRace(Build build) {
    Verdict.of(Faults.call("states.null_at_exit", build), folder).is("null-dereference", "proven");
  }

  /** A free-threaded build keeps no list of tracked objects. */
  static Stream<Arguments> withGcLists() {
    return builds(
        Python.some("2.7 3.6 3.7 3.8 3.9 3.10 3.11 3.12 3.13 3.14.3 3.14 3.15 debian".split(" ")));
  }

  @ParameterizedTest
  @MethodSource("withGcLists")
  void anObjectIsUntrackedTwice(Python python, Build build) {
    Verdict verdict = Verdict.of(Faults.call("untrack.twice", python, build), folder);
    verdict.is("double-untrack", "proven").blames("untrack.so");
    assertThat(verdict.detail("type")).isEqualTo("untrack.Field");
  }

  @ParameterizedTest
  @EnumSource
  void otherNullPointersInDeallocatorsAreNoDoubleUntrack(Build build, @TempDir Path other) {
    Verdict.of(Faults.call("untrack.null_in_dealloc", build), folder).is("null-dereference");
    Verdict.of(Faults.call("untrack.null_in_base_dealloc", build), other).is("unexplained-crash");
  }

  @ParameterizedTest
  @EnumSource
  void aReturnWithoutTheGilIsSuspected(Build build) {
    Verdict.of(Faults.call("states.return_without_gil", build), folder)
        .is("missing-thread-state", "likely");
  }

  @ParameterizedTest
  @CsvSource({
    "own-before, null-dereference", "own-thread, null-dereference", "own-after, null-dereference",
    "api-after, shutdown-race", "api-released, missing-thread-state",
        "finalize-released, missing-thread-state"
  })
  void aHostWithPythonLinkedInHasCodeOfItsOwn(String scene, String kind) {
    Python python = Python.DEBIAN;
    Path host =
        Compiler.build(
            "faults/host.c",
            "host",
            "-I" + python.include(),
            Build.STRIPPED.flags(),
            "-no-pie",
            "-rdynamic",
            python.ask(
                "sysconfig.get_config_var('LIBPL') + '/' + sysconfig.get_config_var('LIBRARY')"),
            "-lm",
            "-l:libz.so.1",
            "-l:libexpat.so.1");
    Verdict.of(Command.of(host, scene), folder).is(kind).blames("host");
  }

  @Test
  void theInterpreterMayRaiseASignalWithoutTheGil() {
    Verdict.of(Faults.scene(Python.DEBIAN, "raised_abort"), folder).is("fatal-error");
  }

  @Test
  void correctUseOfTheApiGetsNoFinding() {
    Verdict.none(Faults.call("states.correct", Build.STRIPPED), folder);
    Verdict.none(Faults.call("untrack.correct", Build.STRIPPED), folder);
  }

  @ParameterizedTest
  @MethodSource("examplePythons")
  void theExampleIsExplained(Python python) {
    Verdict.of(python.command(Project.ROOT.resolve("examples/crash.py")), folder)
        .is("missing-thread-state", "proven")
        .says("api.PyErr_SetString", "ctypes.pythonapi");
  }

  static List<Python> examplePythons() {
    return Python.some("3.6", "3.9", "3.12", "3.14t", "3.15", "debian");
  }
}
