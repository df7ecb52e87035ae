package dev.pydx.e2e;

import static dev.pydx.testing.NativePrograms.call;
import static dev.pydx.testing.NativePrograms.library;
import static dev.pydx.testing.NativePrograms.line;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Child;
import dev.pydx.testing.Command;
import dev.pydx.testing.Cores;
import dev.pydx.testing.NativePrograms;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What {@code dump --native} shows of stacks and binaries that are hard to read. */
class NativeCrashStacksTest {
  private static final String NO_TABLES = " -fno-asynchronous-unwind-tables";

  @TempDir Path folder;

  private static JsonNode dump(Object... arguments) {
    return Command.pydx("dump", "--native", "--json").args(arguments).run().expect(0).json();
  }

  private JsonNode dumpCrash(Path library, String function) {
    return dump(Cores.ofCrash(call(library, function), folder));
  }

  private static Stream<JsonNode> frames(JsonNode report, String kind) {
    return report
        .at("/threads/0/frames")
        .valueStream()
        .filter(frame -> frame.get("kind").asString().equals(kind));
  }

  /** The given fields of each frame in the library under test, joined by colons. */
  private static List<String> own(JsonNode report, String... fields) {
    return frames(report, "native")
        .filter(frame -> frame.path("module").asString("").endsWith("/libcase.so"))
        .map(frame ->
            String.join(
                ":", Stream.of(fields).map(field -> frame.path(field).asString("?")).toList()))
        .toList();
  }

  private static String end(JsonNode report) {
    return report.at("/threads/0/end").asString();
  }

  private static List<String> inlinedFault() {
    return Stream.of("store", "store_twice", "hidden", "fault")
        .map(name -> name + ":" + line("inlined.c", name) + ":" + name.startsWith("store"))
        .toList();
  }

  @ParameterizedTest
  @CsvSource({
    "-O2, null_call, call_pointer:call middle:cfi outer:cfi",
    "-O2, in_vdso, ask_time:cfi middle:cfi outer:cfi",
    "-O2, handled_on_alternate_stack, handler:cfi marked_fault:context middle:cfi",
    "-O2, wrong_tables, careless_kernel:context middle:scan outer:cfi",
    "-O2, generated_code, write_null:context run_generated_code:scan middle:cfi",
    "-O2 -g" + NO_TABLES + ", fault, write_null:context middle:cfi outer:cfi",
    "-O0" + NO_TABLES + ", fault, write_null:context middle:frame-pointer outer:frame-pointer",
  })
  void findsEveryFrameAndSaysHow(String flags, String function, String frames) {
    JsonNode report = dumpCrash(library("stacks.c", flags), function);
    assertThat(own(report, "function", "trust")).startsWith(frames.split(" "));
    assertThat(end(report)).isEqualTo("complete");
  }

  @Test
  void reachesTheFaultBeneathFaulthandler() {
    Command command = call(library("stacks.c", "-O2"), "fault").env("PYTHONFAULTHANDLER", 1);
    JsonNode report = dump(Cores.ofCrash(command, folder));
    assertThat(own(report, "function", "trust")).startsWith("write_null:context", "middle:cfi");
    assertThat(end(report)).isEqualTo("complete");
  }

  @Test
  void aSmashedStackEndsWithItsReasonAndKeepsThePythonFrames() {
    JsonNode report = dumpCrash(library("stacks.c", "-O2"), "smashed");
    assertThat(own(report, "function")).containsExactly("write_null", "overrun");
    assertThat(end(report)).isEqualTo("unreadable");
    assertThat(frames(report, "python")).hasSize(1);
  }

  @Test
  void anOverflowShowsBothEndsOfTheStack() {
    Command command =
        call(library("stacks.c", "-O2"), "overflow")
            .under("bash", "-c", "ulimit -s 8192; exec \"$@\"", "-");
    JsonNode report = dump(Cores.ofCrash(command, folder));
    assertThat(own(report, "function"))
        .hasSizeGreaterThan(10_000)
        .startsWith("recurse")
        .endsWith("outer", "overflow");
    assertThat(frames(report, "gap")).hasSize(1);
  }

  @Test
  void aThreadThatIsNotPausedGetsItsFramePointerBack() {
    try (Child child = call(library("stacks.c", "-O0"), "parked").start()) {
      child.readLine();
      NativePrograms.awaitBlocked(child);
      JsonNode report = dump("--nonblocking", child.pid());
      assertThat(own(report, "function", "trust"))
          .containsExactly("block_in_fixed_frame:cfi", "middle:scan", "outer:cfi", "parked:cfi");
    }
  }

  @Test
  void withoutBinariesFramesHaveAModuleAndAnOffset() {
    Path core = Cores.ofCrash(call(library("stacks.c", "-O0"), "fault"), folder);
    List<JsonNode> frames = frames(dump(NativePrograms.withoutBinaries(core)), "native").toList();
    assertThat(frames.subList(0, 4).stream().map(frame -> frame.get("offset").asString()))
        .isEqualTo(own(dump(core), "offset"));
    assertThat(frames.stream().skip(1).map(frame -> frame.get("trust").asString()))
        .containsOnly("frame-pointer", "scan");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"-O2 -gdwarf-4 -gz=zlib", "-O2 -gdwarf-5 -Wl,--compress-debug-sections=zstd"})
  void showsLinesAndInlinedCalls(String flags) {
    JsonNode report = dumpCrash(library("inlined.c", flags), "fault");
    assertThat(own(report, "function", "line", "inlined")).isEqualTo(inlinedFault());
  }

  @Test
  void demanglesCppNamesWithoutDwarf() {
    assertThat(own(dumpCrash(library("scopes.cc", "-O2"), "fault"), "function"))
        .containsExactly("shop::Till::ring", "fault::Clerk::serve", "fault");
  }

  @Test
  void usesADebugFileFromTheSymbolFolderOnlyIfItMatches() throws IOException {
    Path library = Files.copy(library("inlined.c", "-O2 -g"), folder.resolve("libcase.so"));
    Path debug = folder.resolve("symbols/libcase.so.debug");
    NativePrograms.split(library, debug, true);
    Path core = Cores.ofCrash(call(library, "fault"), folder);
    assertThat(own(dump(core), "function")).containsExactly("?", "fault");
    assertThat(own(dump("--symbols", debug.getParent(), core), "function", "line", "inlined"))
        .isEqualTo(inlinedFault());

    Command.of("objcopy", "--only-keep-debug", library("inlined.c", "-O0 -g"), debug).output();
    JsonNode report = dump("--symbols", debug.getParent(), core);
    assertThat(own(report, "function", "line")).containsExactly("?:?", "fault:?");
    assertThat(report.toString()).contains(debug + " is not from the same build");
  }
}
