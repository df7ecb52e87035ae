package dev.pydx.unwind;

import static dev.pydx.testing.NativePrograms.library;
import static dev.pydx.testing.NativePrograms.line;
import static dev.pydx.testing.NativePrograms.split;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.binary.elf.Section;
import dev.pydx.target.Limitation;
import dev.pydx.target.LoadedModule;
import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler;
import dev.pydx.testing.Gdb;
import dev.pydx.testing.Project;
import dev.pydx.testing.Python;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SymbolizerTest {
  private static final String IN_ORDER = "-O2 -fno-toplevel-reorder";
  private static final List<CodeLocation> INLINED_FAULT =
      List.of(in("store", true), in("store_twice", true), in("hidden", false), in("fault", false));

  @TempDir Path folder;

  private static CodeLocation in(String function, boolean inlined) {
    Optional<String> file = Optional.of(Project.program("native/inlined.c").toString());
    return new CodeLocation(Optional.of(function), file, line("inlined.c", function), inlined);
  }

  private Path copy(String flags) throws IOException {
    return Files.copy(library("inlined.c", flags), folder.resolve("libcase.so"));
  }

  private static String buildIdPath(Path library) {
    Matcher id =
        Pattern.compile("Build ID: (..)(\\w+)")
            .matcher(Command.of("readelf", "-n", library).output());
    assertThat(id.find()).isTrue();
    return ".build-id/" + id.group(1) + "/" + id.group(2) + ".debug";
  }

  private static Stream<String> reasons(Crash crash) {
    return crash.symbolizer.limitations().stream().map(Limitation::reason);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-O0 -g",
        "-O2 -gdwarf-2",
        "-O2 -gdwarf-3",
        "-O2 -gdwarf-4",
        "-O2 -gdwarf-5",
        "-O2 -gdwarf-5 -gdwarf64",
        "-O2 -g -flto",
        "-O2 -g -ffunction-sections -Wl,--gc-sections",
        "-O2 -g -gz=zlib",
        "-O2 -g -Wl,--compress-debug-sections=zlib-gnu",
        "-O2 -g -Wl,--compress-debug-sections=zstd",
      })
  void givesLinesAndInlinedCalls(String flags) {
    try (Crash crash = Crash.of(library("inlined.c", flags), "fault", folder)) {
      assertThat(crash.ownLocations()).isEqualTo(INLINED_FAULT);
      assertThat(reasons(crash)).isEmpty();
    }
  }

  @Test
  void findsUnitsWithoutTheAddressTable() throws IOException {
    Path library = copy("-O2 -gdwarf-4");
    Command.of("objcopy", "--remove-section=.debug_aranges", library).output();
    try (Crash crash = Crash.of(library, "fault", folder)) {
      assertThat(crash.ownLocations()).isEqualTo(INLINED_FAULT);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"-O2 -gdwarf-4", "-O2 -g -flto"})
  void qualifiesCppNames(String flags) {
    try (Crash crash = Crash.of(library("scopes.cc", flags), "fault", folder)) {
      assertThat(crash.ownLocations().stream().map(place -> place.function().orElseThrow()))
          .containsExactly(
              "shop::(anonymous namespace)::poke",
              "shop::Box<int>::open",
              "shop::Till::ring",
              "fault::Clerk::serve",
              "fault");
      assertThat(crash.ownLocations()).allMatch(place -> place.line() > 0);
    }
  }

  @Test
  void readsIndexedFormsAndASupplementaryFileAsGdbDoes() throws IOException {
    Path library = Files.copy(library("indexed.S", "-Wa,--gdwarf-5"), folder.resolve("libcase.so"));
    Path supplement =
        Compiler.build(
            "native/indexed.S",
            "shared.debug",
            "-shared",
            "-nostdlib",
            "-DSUPPLEMENT",
            "-Wl,--build-id=0x1122334455667788");
    Path beside = Files.copy(supplement, folder.resolve("shared.debug"));
    try (Crash crash = Crash.of(library, "fault", folder)) {
      List<String> expected =
          Gdb.stacks(Python.DEBIAN.executable(), crash.core).values().iterator().next().stream()
              .limit(3)
              .map(frame -> frame.function() + ":" + frame.line())
              .toList();
      assertThat(expected).containsExactly("shared_step:30", "own_step:21", "fault:11");
      assertThat(
              crash.ownLocations().stream()
                  .map(place -> place.function().orElseThrow() + ":" + place.line()))
          .isEqualTo(expected);
      assertThat(crash.ownLocations().getFirst().file()).hasValue("/src/include/steps.h");

      Files.delete(beside);
      try (Crash without = new Crash(crash.core, Optional.empty())) {
        assertThat(without.ownLocations().getFirst().function()).isEmpty();
        assertThat(without.ownLocations().getFirst().line()).isEqualTo(30);
        assertThat(reasons(without)).singleElement().asString().contains("shared.debug");
      }
    }
  }

  @Test
  void readsAddressIndexesOfFixedSize() {
    try (Crash crash =
        Crash.of(library("indexed.S", "-Wa,--gdwarf-5 -DFIXED_INDEXES"), "fault", folder)) {
      assertThat(crash.ownLocations().stream().map(CodeLocation::line)).containsExactly(30, 21, 11);
    }
  }

  @Test
  void aStrippedStaticFunctionDoesNotTakeItsNeighboursName() {
    try (Crash crash = Crash.of(library("inlined.c", IN_ORDER + " -s"), "fault", folder)) {
      assertThat(crash.registers.pc())
          .isGreaterThan(crash.library().export("before").orElseThrow());
      assertThat(crash.ownFunctions()).containsExactly("?", "fault");
    }
  }

  @Test
  void dropsTheSuffixOfAClone() {
    Path library = library("inlined.c", "-O2");
    assertThat(Command.of("nm", library).output()).contains("hidden.constprop.0");
    try (Crash crash = Crash.of(library, "fault", folder)) {
      assertThat(crash.ownFunctions()).containsExactly("hidden", "fault");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "f.cold, f",
    "f.part.0.isra.0.cold.12, f",
    "f.lto_priv.0, f",
    "f.llvm.1234567, f",
    "memcpy@@GLIBC_2.14, memcpy",
    "__GI_abort, abort",
    "counter.3, counter",
    "runtime.main, runtime.main",
    "main.partition, main.partition",
  })
  void aPlainNameIsTheOneInTheSource(String symbol, String plain) {
    assertThat(SymbolNames.plain(symbol)).isEqualTo(plain);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void prefersThePublicAlias(boolean withSystemDebugFiles) throws IOException {
    try (Crash first = Crash.of(library("inlined.c", "-O2"), "fault", folder)) {
      Path root = Files.createDirectory(folder.resolve("root"));
      try (Crash crash =
          new Crash(first.core, withSystemDebugFiles ? Optional.empty() : Optional.of(root))) {
        for (String name : List.of("abort", "raise", "free", "malloc", "read", "fork", "signal")) {
          long address = crash.module("libc.so.6").export(name).orElseThrow() + 1;
          assertThat(crash.symbolizer.symbolName(address)).hasValue(name);
          assertThat(crash.symbolizer.locate(address).getLast().function()).hasValue(name);
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"-O2 -s", "-O2 -s -fcf-protection -Wl,-z,ibtplt"})
  void namesStubsAsObjdumpDoes(String flags) {
    Path library = library("inlined.c", flags);
    var stubs =
        Pattern.compile("(?m)^(\\w+) <(\\w+@plt)>:")
            .matcher(Command.of("objdump", "-d", library).output())
            .results()
            .toList();
    assertThat(stubs).hasSize(2);
    try (Crash crash = Crash.of(library, "fault", folder)) {
      for (var stub : stubs) {
        long address = crash.library().bias() + Long.parseLong(stub.group(1), 16);
        assertThat(crash.symbolizer.symbolName(address + 4)).hasValue(stub.group(2));
      }
    }
  }

  @Test
  void namesVariablesAndDoesNotTakeThemForFunctions() {
    try (Crash crash = Crash.of(library("inlined.c", "-O2"), "fault", folder)) {
      LoadedModule library = crash.library();
      long counters = library.symbol("counters").orElseThrow();
      assertThat(crash.symbolizer.dataSymbolName(counters + 31)).hasValue("counters");
      assertThat(crash.symbolizer.symbolName(counters)).isEmpty();
      assertThat(crash.symbolizer.dataSymbolName(library.export("fault").orElseThrow())).isEmpty();
      assertThat(crash.symbolizer.locate(0))
          .singleElement()
          .returns(Optional.empty(), CodeLocation::function);
    }
  }

  @Test
  void readsEmbeddedMiniDebugInfo() throws IOException {
    Path library = copy("-O2");
    Path mini = folder.resolve("mini");
    split(library, mini, false);
    Command.of(Project.tool("xz"), mini).output();
    Command.of("objcopy", "--add-section", ".gnu_debugdata=" + mini + ".xz", library).output();
    try (Crash crash = Crash.of(library, "fault", folder)) {
      assertThat(crash.ownFunctions()).containsExactly("hidden", "fault");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"case.dbg", ".debug/case.dbg", "symbols/case.dbg"})
  void findsADebugFileByItsLink(String place) throws IOException {
    Path library = copy("-O2 -g -Wl,--build-id=none");
    split(library, folder.resolve(place), true);
    try (Crash crash = Crash.of(library, "fault", folder, folder.resolve("symbols"))) {
      assertThat(crash.ownLocations()).isEqualTo(INLINED_FAULT);
    }
  }

  @Test
  void findsADebugFileByBuildIdInASymbolFolderAndInTheTargetsRoot() throws IOException {
    Path library = copy("-O2 -g -gz=zlib");
    Path root = folder.resolve("root");
    Path symbols = root.resolve("usr/lib/debug");
    split(library, symbols.resolve(buildIdPath(library)), false);
    Path inRoot = root.resolve(library.toString().substring(1));
    Files.createDirectories(inRoot.getParent());
    Files.copy(library, inRoot);
    try (Crash crash = Crash.of(library, "fault", folder, symbols);
        Crash rooted = new Crash(crash.core, Optional.of(root))) {
      assertThat(crash.ownLocations()).isEqualTo(INLINED_FAULT);
      assertThat(rooted.ownLocations()).startsWith(INLINED_FAULT.toArray(CodeLocation[]::new));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"-O2 -g", "-O2 -g -Wl,--build-id=none"})
  void refusesTheDebugFileOfAnotherBuildAndSaysSo(String flags) throws IOException {
    Path library = copy(flags);
    Path debug = folder.resolve("case.dbg");
    split(library, debug, true);
    Command.of("objcopy", "--only-keep-debug", library("inlined.c", "-O0 -g"), debug).output();
    try (Crash crash = Crash.of(library, "fault", folder)) {
      assertThat(crash.ownLocations()).allMatch(place -> place.file().isEmpty());
      assertThat(crash.ownFunctions()).containsExactly("?", "fault");
      assertThat(reasons(crash))
          .singleElement()
          .asString()
          .contains(debug + " is not from the same build");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "-O2 -g, .debug_info",
    "-O2 -g, .debug_abbrev",
    "-O2 -g, .debug_line",
    "-O2 -g -gz=zlib, .debug_info",
    "'-O2 -g -Wl,--compress-debug-sections=zstd', .debug_info",
  })
  void damagedDwarfLeavesTheSymbols(String flags, String name) throws IOException {
    Path library = copy(flags);
    try (Crash sound = Crash.of(library, "fault", folder)) {
      Section section = sound.library().elf().section(name).orElseThrow();
      byte[] bytes = Files.readAllBytes(library);
      Arrays.fill(
          bytes,
          (int) section.offset() + 30,
          (int) (section.offset() + section.size()),
          (byte) 0xff);
      Files.write(library, bytes);
      try (Crash crash = new Crash(sound.core, Optional.empty())) {
        assertThat(crash.ownLocations().stream().map(place -> place.function().orElseThrow()))
            .containsExactly("hidden", "fault");
        assertThat(reasons(crash))
            .singleElement()
            .asString()
            .contains("libcase.so has debug information");
      }
    }
  }
}
