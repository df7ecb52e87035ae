package dev.pydx.binary.elf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.FileSource;
import dev.pydx.binary.FormatException;
import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler;
import dev.pydx.testing.Damage;
import dev.pydx.testing.Project;
import dev.pydx.testing.Python;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ElfFileTest {
  private static final String HEX = "\\s+(?:0x)?([0-9a-f]+)";

  static List<Path> binaries() {
    return List.of(
        library("core/imports_only.c", "-Wl,--hash-style=gnu"),
        library("core/imports_only.c", "-Wl,--hash-style=sysv"),
        library("core/plugin.c", "-fuse-ld=gold"),
        Compiler.build("core/parked.c", "parked", "-no-pie"),
        Path.of(Command.of(Project.tool("gcc"), "-print-file-name=libc.so.6").output().strip()),
        Python.DEBIAN.executable(),
        new Python("3.14").executable());
  }

  @ParameterizedTest
  @MethodSource("binaries")
  void readsHeadersAndNamesAsReadelfDoes(Path path) throws IOException {
    try (FileSource file = new FileSource(path)) {
      ElfFile elf = ElfFile.open(file);
      assertThat(elf.loads())
          .map(load -> List.of(load.offset(), load.address(), load.fileSize(), load.memorySize()))
          .isEqualTo(
              readelf(path, "-l", "LOAD" + HEX.repeat(5)).stream()
                  .map(row -> List.of(hex(row, 1), hex(row, 2), hex(row, 4), hex(row, 5)))
                  .toList());
      assertThat(elf.sections().subList(1, elf.sections().size()))
          .map(section -> List.<Object>of(section.name(), section.offset(), section.size()))
          .isEqualTo(
              readelf(path, "-S", "\\] (\\S+)\\s+\\S+" + HEX.repeat(3)).stream()
                  .map(row -> List.<Object>of(row.group(1), hex(row, 3), hex(row, 4)))
                  .toList());
      assertThat(elf.buildId().stream()).isEqualTo(first(path, "-n", "Build ID: (\\w+)"));
      assertThat(elf.dynamic().needed()).isEqualTo(first(path, "-d", "NEEDED.*\\[(.*)]"));
      assertThat(elf.dynamic().soname().stream()).isEqualTo(first(path, "-d", "SONAME.*\\[(.*)]"));
    }
  }

  @ParameterizedTest
  @MethodSource("binaries")
  void readsDynamicSymbolsAsReadelfDoesWithOrWithoutSectionHeaders(Path path) throws IOException {
    List<MatchResult> rows =
        readelf(path, "--dyn-syms", "\\d+:" + HEX + "(?: +\\S+){4} +(\\S+) ([^@\\s]*)");
    List<String> slots = first(path, "-r", "R_X86_64_\\w+ +[0-9a-f]{16} ([^@\\s]+)");
    try (FileSource file = new FileSource(path)) {
      ElfFile whole = ElfFile.open(file);
      for (ElfFile elf : List.of(whole, ElfFile.loaded(file, whole.segments(), 0))) {
        SymbolTable table = elf.dynamic().symbols();
        assertThat(IntStream.range(0, table.size()).mapToObj(table::get))
            .map(symbol -> symbol.name() + " " + symbol.address())
            .isEqualTo(rows.stream().map(row -> row.group(3) + " " + hex(row, 1)).toList());
        assertThat(elf.dynamic().slots()).map(slot -> slot.symbol().name()).isEqualTo(slots);
        for (MatchResult row : rows) {
          assertThat(elf.dynamic().export(row.group(3)).isPresent())
              .as(row.group())
              .isEqualTo(!row.group(2).equals("UND"));
        }
      }
    }
  }

  @Property(seed = "1", tries = 5000)
  void aDamagedFileIsRefusedOrReadsWithoutFailing(@ForAll long seed) throws IOException {
    byte[] whole = Files.readAllBytes(library("core/plugin.c"));
    Segment dynamic = ElfFile.open(Bytes.of(whole)).segment(Segment.DYNAMIC).orElseThrow();
    long[] regions = {
      16, 64, 64, 1400, dynamic.offset(), dynamic.offset() + 400, whole.length - 1800, whole.length
    };
    Bytes damaged = Bytes.of(Damage.of(whole, seed, regions));
    ElfFile elf;
    try {
      elf = ElfFile.open(damaged);
    } catch (FormatException e) {
      return;
    }
    long items = elf.notes().size() + elf.buildId().stream().count();
    items += elf.sections().stream().map(elf::data).filter(data -> data.size() > 0).count();
    items += elf.symbolTable().find("crash").stream().count();
    items += elf.dynamic().export("crash").stream().count();
    items += elf.dynamic().needed().size();
    items += elf.dynamic().slots().size();
    assertThat(items + elf.dynamic().symbols().size()).isLessThan(whole.length);
  }

  private static Path library(String source, String... flags) {
    return Compiler.build(source, "library.so", "-shared", "-fPIC", List.of(flags));
  }

  private static List<MatchResult> readelf(Path path, String option, String pattern) {
    String text = Command.of(Project.tool("readelf"), "-W", option, path).output();
    return Pattern.compile(pattern).matcher(text).results().toList();
  }

  private static List<String> first(Path path, String option, String pattern) {
    return readelf(path, option, pattern).stream().map(row -> row.group(1)).toList();
  }

  private static long hex(MatchResult row, int group) {
    return Long.parseUnsignedLong(row.group(group), 16);
  }
}
