package dev.pydx.unwind;

import static dev.pydx.testing.NativePrograms.library;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.target.Registers;
import dev.pydx.target.WalkEnd;
import dev.pydx.target.X64;
import dev.pydx.testing.Child;
import dev.pydx.testing.Command;
import dev.pydx.testing.Cores;
import dev.pydx.testing.Gdb;
import dev.pydx.testing.NativePrograms;
import dev.pydx.testing.Python;
import dev.pydx.unwind.NativeFrame.Trust;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnwinderTest {
  private static final String NO_TABLES = " -fno-asynchronous-unwind-tables -fno-unwind-tables";
  private static final String FRAME_POINTERS = "-O2 -fno-omit-frame-pointer";
  private static final Map<String, Integer> SAVED =
      Map.of("rsp", 7, "rbx", 3, "rbp", 6, "r12", 12, "r13", 13, "r14", 14, "r15", 15);

  @TempDir Path folder;

  private Crash crash(String flags, String function) {
    return Crash.of(library("stacks.c", flags), function, folder);
  }

  private static List<Long> pcs(List<NativeFrame> frames) {
    return frames.stream().map(NativeFrame::pc).toList();
  }

  private static void assertReachesBase(Crash crash) {
    assertThat(crash.stack.end()).isEqualTo(WalkEnd.COMPLETE);
    assertThat(crash.stack.frames().stream().map(crash::name)).contains("Py_BytesMain");
  }

  @ParameterizedTest
  @CsvSource({
    "-O0, fault",
    "-O2, aborts",
    "-O2, null_call",
    "-O2, in_vdso",
    "-O2, handled",
    "-O2, handled_on_alternate_stack",
    "'-O2 -Wl,--no-eh-frame-hdr', fault",
    "-O2 -g" + NO_TABLES + ", aborts",
  })
  void findsTheFramesAndSavedRegistersThatGdbDoes(String flags, String function) {
    try (Crash crash = crash(flags, function)) {
      List<Gdb.Frame> expected =
          Gdb.stacks(Python.DEBIAN.executable(), crash.core).values().iterator().next().stream()
              .filter(frame -> !frame.inlined())
              .toList();
      List<NativeFrame> frames = crash.stack.frames();
      assertThat(pcs(frames)).isEqualTo(expected.stream().map(Gdb.Frame::pc).toList());
      for (int i = 0; i < frames.size(); i++) {
        NativeFrame frame = frames.get(i);
        assertThat(frame.signalFrame()).isEqualTo(expected.get(i).signal());
        assertThat(frame.trust()).isIn(Trust.CONTEXT, Trust.CFI, Trust.CALL);
        for (var register : expected.get(i).registers().entrySet()) {
          assertThat(frame.registers().get(SAVED.get(register.getKey())))
              .as("%s in frame %d", register.getKey(), i)
              .hasValue(register.getValue());
        }
      }
      assertReachesBase(crash);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"handled", "handled_on_alternate_stack", "handled_with_bare_trampoline"})
  void theFrameBeneathASignalHasEveryRegister(String function) {
    try (Crash crash = crash("-O2", function)) {
      List<NativeFrame> frames =
          crash.stack.frames().stream().dropWhile(frame -> !frame.signalFrame()).toList();
      NativeFrame interrupted = frames.get(1);
      assertThat(crash.name(interrupted)).isEqualTo("marked_fault");
      assertThat(interrupted.trust()).isEqualTo(Trust.CONTEXT);
      assertThat(interrupted.interrupted()).isTrue();
      for (int number : new int[] {0, 1, 2, 4, 5, 8, 9, 10, 11}) {
        assertThat(interrupted.registers().get(number)).hasValue(0x100 + number);
        assertThat(frames.get(2).registers().get(number)).isEmpty();
      }
      assertReachesBase(crash);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"null_call", "wild_call", "data_call"})
  void aCallToNoCodeStillHasItsCaller(String function) {
    try (Crash crash = crash("-O2", function)) {
      assertThat(crash.stack.frames().get(1).trust()).isEqualTo(Trust.CALL);
      assertThat(crash.ownFunctions()).startsWith("call_pointer", "middle", "outer");
      assertReachesBase(crash);
    }
  }

  @Test
  void followsFramePointersWhereThereAreNoTables() {
    try (Crash crash = crash("-O0" + NO_TABLES, "aborts")) {
      assertThat(crash.ownFunctions())
          .containsExactly("give_up", "call_give_up", "middle", "outer", "aborts");
      assertThat(crash.ownFrames().subList(1, 5))
          .allMatch(frame -> frame.trust() == Trust.FRAME_POINTER);
      assertReachesBase(crash);
    }
  }

  @ParameterizedTest
  @CsvSource({
    FRAME_POINTERS + NO_TABLES + ", fault, write_null middle outer fault",
    "-O2" + NO_TABLES + ", fault, write_null middle outer fault",
    "-O2" + NO_TABLES + ", aborts, give_up call_give_up middle outer aborts",
    "-O2, wrong_tables, careless_kernel middle outer wrong_tables",
    "-O2, generated_code, write_null run_generated_code middle outer generated_code",
  })
  void readsTheCodeRatherThanSkipAFrameOrTakeAStaleOne(
      String flags, String function, String names) {
    try (Crash crash = crash(flags, function)) {
      assertThat(crash.ownFunctions()).containsExactly(names.split(" "));
      assertReachesBase(crash);
    }
  }

  @Test
  void readsTablesFromASeparateDebugFile() throws IOException {
    Path library =
        Files.copy(library("stacks.c", "-O2 -g" + NO_TABLES), folder.resolve("libcase.so"));
    NativePrograms.split(library, folder.resolve("libcase.debug"), true);
    try (Crash crash = Crash.of(library, "fault", folder)) {
      assertThat(crash.ownFrames().subList(1, 4)).allMatch(frame -> frame.trust() == Trust.CFI);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"-O2", "-O0", "-O2" + NO_TABLES})
  void aSmashedStackEndsAtTheDamage(String flags) {
    try (Crash crash = crash(flags, "smashed")) {
      assertThat(crash.stack.frames().stream().map(crash::name))
          .containsExactly("write_null", "overrun");
      assertThat(crash.stack.end()).isEqualTo(WalkEnd.UNREADABLE);
    }
  }

  @Test
  void aFramePointerThatLeadsToItselfIsACycle() {
    try (Crash crash = crash("-O0", "knotted")) {
      assertThat(crash.ownFunctions()).containsExactly("write_null", "tie_knot", "middle");
      assertThat(crash.stack.end()).isEqualTo(WalkEnd.CYCLE);
    }
  }

  @Test
  void keepsBothEndsOfAStackThatOverflowed() {
    Command command =
        NativePrograms.call(library("stacks.c", "-O2"), "overflow")
            .under("bash", "-c", "ulimit -s 8192; exec \"$@\"", "-");
    try (Crash crash = new Crash(Cores.ofCrash(command, folder), Optional.empty())) {
      List<NativeFrame> frames = crash.stack.frames();
      assertThat(frames).hasSize(14_000);
      assertThat(crash.stack.omittedAt()).isEqualTo(12_000);
      long frameSize = frames.get(11_999).sp() - frames.get(11_998).sp();
      assertThat(frames.get(12_000).sp() - frames.get(11_999).sp())
          .isEqualTo((crash.stack.omitted() + 1) * frameSize);
      assertThat(crash.stack.omitted()).isGreaterThan(400_000);
      assertThat(crash.ownFunctions()).endsWith("recurse", "middle", "outer", "overflow");
      assertReachesBase(crash);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "-O0, parked, COMPLETE",
    FRAME_POINTERS + ", parked, COMPLETE",
    "-O2, parked_in_alloca, COMPLETE",
    "-O2, parked_in_alloca_by_pointer, UNREADABLE",
  })
  void withOnlyPcAndSpItGivesTrueFramesOrStops(String flags, String function, WalkEnd end) {
    Command command = NativePrograms.call(library("stacks.c", flags), function);
    try (Child child = Cores.enabled(command, folder).start()) {
      child.readLine();
      NativePrograms.awaitBlocked(child);
      try (Crash crash = new Crash(Cores.ofChild(child, folder), Optional.empty())) {
        Registers few = Registers.of(X64.INSTANCE, crash.registers.pc(), crash.registers.sp());
        NativeStack stack = new Unwinder(crash.target).unwind(few);
        List<Long> whole = pcs(crash.stack.frames());
        assertReachesBase(crash);
        assertThat(stack.end()).isEqualTo(end);
        assertThat(pcs(stack.frames()))
            .isEqualTo(end == WalkEnd.COMPLETE ? whole : whole.subList(0, 2));
      }
    }
  }

  @Test
  void followsFramePointersThroughALibraryThatIsMissing() throws IOException {
    Path library = Files.copy(library("stacks.c", "-O0"), folder.resolve("libcase.so"));
    try (Crash whole = Crash.of(library, "fault", folder)) {
      Files.delete(library);
      try (Crash blind = new Crash(whole.core, Optional.empty())) {
        assertThat(pcs(blind.stack.frames())).isEqualTo(pcs(whole.stack.frames()));
        assertThat(blind.stack.frames().get(1).trust()).isEqualTo(Trust.FRAME_POINTER);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"handled", "handled_on_alternate_stack"})
  void withoutAnyBinaryItScansAndStillCrossesASignalFrame(String function) {
    try (Crash whole = crash("-O2", function);
        Crash blind = new Crash(NativePrograms.withoutBinaries(whole.core), Optional.empty())) {
      List<NativeFrame> frames = blind.stack.frames();
      assertThat(frames).noneMatch(frame -> frame.trust() == Trust.CFI);
      assertThat(frames).anyMatch(frame -> frame.trust() == Trust.SCAN);
      assertThat(pcs(frames.stream().filter(NativeFrame::interrupted).toList()))
          .isEqualTo(pcs(whole.stack.frames().stream().filter(NativeFrame::interrupted).toList()));
      assertThat(pcs(frames)).contains(whole.ownFrames().get(2).pc());
    }
  }

  @Test
  void knowsWhereAFunctionStartsWithoutSymbols() {
    try (Crash crash = crash("-O2 -s", "fault")) {
      Unwinder unwinder = new Unwinder(crash.target);
      long start = crash.library().export("fault").orElseThrow();
      assertThat(unwinder.functionStart(start + 5)).hasValue(start);
      assertThat(crash.ownFrames().getLast().functionStart()).isEqualTo(start);
      assertThat(unwinder.functionStart(crash.registers.sp())).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anyRegistersGiveAStackThatEnds(boolean withBinaries) {
    Path core =
        Cores.ofCrash(
            NativePrograms.call(library("stacks.c", "-O2" + NO_TABLES), "handled"), folder);
    try (Crash crash =
        new Crash(withBinaries ? core : NativePrograms.withoutBinaries(core), Optional.empty())) {
      Random random = new Random(1);
      List<NativeFrame> frames = crash.stack.frames();
      Unwinder unwinder = new Unwinder(crash.target);
      for (int i = 0; i < 1500; i++) {
        long[] values = new long[X64.INSTANCE.registerCount()];
        for (int number = 0; number < values.length; number++) {
          NativeFrame near = frames.get(random.nextInt(frames.size()));
          long base = number == X64.RIP ? near.pc() : near.sp();
          long[] wild = {0, -1, Long.MIN_VALUE, Long.MAX_VALUE, random.nextLong()};
          values[number] =
              random.nextInt(10) == 0
                  ? wild[random.nextInt(wild.length)]
                  : base + random.nextInt(-64, 64);
        }
        long known = random.nextLong() | 1L << X64.RIP | 1L << X64.RSP;
        NativeStack stack = unwinder.unwind(Registers.of(X64.INSTANCE, values, known));
        assertThat(stack.frames()).hasSizeBetween(1, 200);
      }
    }
  }
}
