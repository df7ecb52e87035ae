package dev.pydx.target.core;

import static dev.pydx.target.core.Parked.open;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.target.FatalSignal;
import dev.pydx.target.LoadedModule;
import dev.pydx.target.Mapping;
import dev.pydx.target.NativeThread;
import dev.pydx.target.SignalInfo;
import dev.pydx.target.SystemCall;
import dev.pydx.target.Target;
import dev.pydx.testing.Child;
import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler;
import dev.pydx.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CoreTargetTest {
  @TempDir static Path folder;
  private static List<String> arguments;
  private static Parked parked;

  @BeforeAll
  static void dump() throws IOException {
    Path library = Compiler.build("core/plugin.c", "plugin.so", "-shared", "-fPIC");
    Path data = Files.writeString(folder.resolve("table.bin"), "data".repeat(5000));
    Path elfAsData = Files.copy(library, folder.resolve("data.so"));
    arguments =
        List.of(
            "two words",
            "long".repeat(200),
            library.toString(),
            "map:" + library,
            "map:" + data,
            "map:" + elfAsData,
            "");
    parked = Parked.run(folder, arguments);
    Files.delete(data);
    Files.delete(elfAsData);
  }

  @Test
  void givesTheProcessWithItsWholeCommandLineAndFirstWorkingDirectory() throws IOException {
    List<String> command = new ArrayList<>(arguments);
    command.addFirst(Parked.program().toString());
    for (Path core : parked.cores()) {
      try (Target target = open(core)) {
        assertThat(target.process().pid()).isEqualTo(parked.pid());
        // Linux records the thread that started the process.
        assertThat(Path.of("/proc/self/task/" + target.process().parentPid())).exists();
        assertThat(target.process().command()).isEqualTo(command);
        assertThat(target.files().directory(".")).contains(folder.toRealPath());
      }
    }
  }

  @Test
  void givesTheTitleOfAProcessThatRewroteItsCommandLine(@TempDir Path other) throws IOException {
    try (Target target = open(Parked.run(other, "a", "b", "title").kernelCore())) {
      assertThat(target.process().command()).containsExactly("worker: idle");
    }
  }

  @Test
  void givesEachThreadWithItsPointerAndSystemCall() {
    for (Path core : parked.cores()) {
      try (Target target = open(core)) {
        List<NativeThread> threads = threads(target);
        assertThat(threads).map(NativeThread::id).containsExactly(parked.pid(), parked.worker());
        assertThat(threads)
            .map(thread -> thread.threadPointer().orElseThrow())
            .containsExactly(parked.mainPointer(), parked.workerPointer());
        assertThat(threads.getFirst().name()).contains("parked");
        assertThat(threads)
            .map(thread -> thread.systemCall().map(SystemCall::number))
            .containsExactly(
                core.equals(parked.gcore()) ? Optional.of(Parked.READ) : Optional.empty(),
                Optional.of(Parked.PAUSE));
      }
    }
  }

  @Test
  void aGcoreTakenFromOutsideAPidNamespaceGivesBothIdsOfAThread(@TempDir Path other) {
    try (Child child = Command.of(Project.tool("unshare"), "-rpf", Parked.program()).start()) {
      int worker = Integer.parseInt(child.readLine().split(" ")[0]);
      long pid = ProcessHandle.of(child.pid()).orElseThrow().children().toList().getFirst().pid();
      Command.of(
              Project.tool("gdb"), "-nx", "-batch", "-readnever", "-p", pid, "-ex", "gcore outside")
          .in(other)
          .output();
      try (Target target = open(other.resolve("outside"))) {
        assertThat(threads(target).getFirst().id()).isEqualTo((int) pid);
        assertThat(threads(target)).map(NativeThread::ownId).containsExactly(1, worker);
      }
    }
  }

  @Test
  void givesTheRegistersThatGdbShows() {
    String names =
        "$rax,$rdx,$rcx,$rbx,$rsi,$rdi,$rbp,$rsp,$r8,$r9,$r10,$r11,$r12,$r13,$r14,$r15,$rip";
    String shown =
        Command.of(Project.tool("gdb"), "-nx", "-batch", "-readnever", Parked.program())
            .args(parked.kernelCore(), "-ex", "printf \"" + "%ld ".repeat(17) + "\"," + names)
            .output();
    try (Target target = open(parked.kernelCore())) {
      StringBuilder values = new StringBuilder();
      for (int i = 0; i < 17; i++) {
        values.append(threads(target).getFirst().registers().orElseThrow().get(i).orElseThrow());
        values.append(' ');
      }
      assertThat(shown).endsWith("\n" + values);
    }
  }

  @Test
  void aKernelCoreHasItsFatalSignalAndAGcoreOfAHealthyProcessNone() {
    try (Target crashed = open(parked.kernelCore());
        Target healthy = open(parked.gcore())) {
      assertThat(crashed.fatalSignal())
          .contains(
              new FatalSignal(parked.pid(), new SignalInfo(11, 1, 0x18, 0), Optional.empty()));
      assertThat(healthy.fatalSignal()).isEmpty();
    }
  }

  @Test
  void aGcoreHasASignalAtAFaultButNotAtABreakpoint(@TempDir Path other) {
    Command.of(Project.tool("gdb"), "-nx", "-batch", "-readnever", Parked.program())
        .args("-ex", "break main", "-ex", "run", "-ex", "gcore breakpoint")
        .args("-ex", "continue", "-ex", "gcore fault")
        .in(other)
        .output();
    try (Target stopped = open(other.resolve("breakpoint"));
        Target crashed = open(other.resolve("fault"))) {
      assertThat(stopped.fatalSignal()).isEmpty();
      assertThat(stopped.limitations()).isEmpty();
      FatalSignal signal = crashed.fatalSignal().orElseThrow();
      assertThat(signal.info()).isEqualTo(new SignalInfo(11, 1, 0x18, 0));
      assertThat(signal.thread()).isEqualTo(crashed.process().pid());
    }
  }

  @Test
  void givesTheMappingsThatProcShowed() {
    for (Path core : parked.cores()) {
      try (Target target = open(core)) {
        for (String line : parked.maps()) {
          String[] fields = line.split(" +", 6);
          String path = fields[5].equals("[heap]") ? "" : fields[5];
          // gdb leaves no record of the permissions of a data file that it does not dump.
          boolean unrecorded = core.equals(parked.gcore()) && path.endsWith("table.bin");
          if (!unrecorded && (!path.startsWith("[v") || path.equals(Mapping.VDSO))) {
            Mapping mapping =
                target
                    .addressSpace()
                    .mappingAt(Long.parseLong(line.split("-")[0], 16))
                    .orElseThrow();
            assertThat(describe(mapping))
                .as("%s in %s", line, core)
                .isEqualTo(String.join(" ", fields[0], fields[1].substring(0, 3), fields[2], path));
          }
        }
      }
    }
  }

  @Test
  void filesThatAreMerelyMappedAreNeitherModulesNorMissed() {
    for (Path core : parked.cores()) {
      try (Target target = open(core)) {
        assertThat(target.addressSpace().modules())
            .map(LoadedModule::fileName)
            .containsExactlyInAnyOrder(
                "parked", "plugin.so", "libc.so.6", "[vdso]", "ld-linux-x86-64.so.2");
        assertThat(target.limitations()).isEmpty();
      }
    }
  }

  @Test
  void readsTheVdsoFromMemory() {
    for (Path core : parked.cores()) {
      try (Target target = open(core)) {
        assertThat(target.addressSpace().modules())
            .filteredOn(module -> module.export("__vdso_clock_gettime").isPresent())
            .map(LoadedModule::path)
            .containsExactly(Mapping.VDSO);
      }
    }
  }

  @Test
  void readsWrittenPagesFromTheCoreAndTheRestFromTheBinary() {
    for (Path core : parked.cores()) {
      try (Target target = open(core)) {
        assertThat(target.memory().cString(parked.changed(), 99)).isEqualTo("as written");
        assertThat(target.memory().cString(parked.constant(), 99)).isEqualTo("in the binary alone");
        assertThat(target.memory().readUpTo(0x18, 8).size()).isZero();
      }
    }
  }

  private static List<NativeThread> threads(Target target) {
    return target.snapshot(Target.Detail.NATIVE_STACKS, threads -> threads);
  }

  private static String describe(Mapping mapping) {
    return String.format(
        "%08x-%08x %s%s%s %08x %s",
        mapping.start(),
        mapping.end(),
        mapping.readable() ? "r" : "-",
        mapping.writable() ? "w" : "-",
        mapping.executable() ? "x" : "-",
        mapping.offset(),
        mapping.path());
  }
}
