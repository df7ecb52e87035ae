package dev.pydx.binary.dwarf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.dwarf.DebugInfo.Place;
import dev.pydx.binary.elf.ElfFile;
import dev.pydx.binary.elf.Section;
import dev.pydx.testing.Command;
import dev.pydx.testing.NativePrograms;
import dev.pydx.testing.Python;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DebugInfoTest {
  private static final List<String> SECTIONS =
      List.of("info", "abbrev", "line", "aranges", "ranges", "rnglists", "addr", "str_offsets");

  private record Sections(Function<String, Bytes> byName) implements DebugInfo.Source {
    @Override
    public Bytes get(String name) {
      return byName.apply(name);
    }

    @Override
    public Optional<DebugInfo.Source> supplement() {
      return Optional.empty();
    }
  }

  private final Map<Path, ElfFile> files = new HashMap<>();

  private ElfFile elf(Path path) {
    return files.computeIfAbsent(path, Damage::read);
  }

  private static List<Long> codeAddresses(ElfFile elf, int count) {
    Section text = elf.section(".text").orElseThrow();
    return new Random(1)
        .longs(count, text.address(), text.address() + text.size())
        .boxed()
        .toList();
  }

  /** For each address, the lines of its inlined calls and of their caller. */
  private static List<List<Integer>> linesByAddr2line(Path binary, List<Long> addresses) {
    List<List<Integer>> all = new ArrayList<>();
    Command command =
        Command.of(
            "addr2line", "-ai", "-e", binary, addresses.stream().map(Long::toHexString).toList());
    for (String line : command.output().lines().toList()) {
      if (line.startsWith("0x")) {
        all.add(new ArrayList<>());
      } else {
        all.getLast().add(Integer.parseInt("0" + line.replaceAll(".*:(\\d*).*", "$1")));
      }
    }
    return all;
  }

  private void assertAgreesWithAddr2line(Path binary, int count) {
    List<Long> addresses = codeAddresses(elf(binary), count);
    List<List<Integer>> expected = linesByAddr2line(binary, addresses);
    DebugInfo info = new DebugInfo(new Sections(new DebugSections(elf(binary))::get));
    int described = 0;
    for (int i = 0; i < count; i++) {
      List<Place> places = info.locate(addresses.get(i));
      // The padding between functions belongs to none.
      if (!places.isEmpty() && places.getLast().function().isPresent()) {
        described++;
        assertThat(places.stream().map(Place::line))
            .as("0x%x", addresses.get(i))
            .isEqualTo(expected.get(i));
      }
    }
    assertThat(described).isGreaterThan(count * 8 / 10);
    assertThat(info.damaged()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"-O2 -gdwarf-4", "-O2 -g -flto"})
  void agreesWithAddr2lineOnOptimisedCpp(String flags) {
    assertAgreesWithAddr2line(NativePrograms.library("scopes.cc", flags), 2000);
  }

  @Test
  void agreesWithAddr2lineAllOverAnInterpreter() {
    assertAgreesWithAddr2line(new Python("3.14").executable(), 2000);
  }

  @Property(seed = "1", tries = 3000)
  void survivesDamageToAnySection(@ForAll long seed) {
    Random random = new Random(seed);
    ElfFile elf =
        elf(
            switch (random.nextInt(4)) {
              case 0 -> NativePrograms.library("inlined.c", "-O2 -gdwarf-4");
              case 1 -> NativePrograms.library("inlined.c", "-O2 -g -flto");
              case 2 -> NativePrograms.library("indexed.S", "-Wa,--gdwarf-5");
              default -> NativePrograms.library("scopes.cc", "-O2 -g -flto");
            });
    DebugSections sound = new DebugSections(elf);
    List<String> present = SECTIONS.stream().filter(sound::has).toList();
    String victim = present.get(random.nextInt(present.size()));
    Bytes damaged = Damage.mutate(sound.get(victim), random);
    assertAnswers(elf, name -> name.equals(victim) ? damaged : sound.get(name));
  }

  @Property(seed = "1")
  void survivesRandomEntriesAndLinePrograms(
      @ForAll @Size(max = 200) byte[] noise, @ForAll boolean lines) {
    ElfFile elf = elf(NativePrograms.library("inlined.c", "-O2 -gdwarf-4"));
    DebugSections sound = new DebugSections(elf);
    String victim = lines ? "line" : "info";
    byte[] bytes = sound.get(victim).toArray();
    int count = Math.min(noise.length, bytes.length);
    System.arraycopy(noise, 0, bytes, bytes.length - count, count);
    assertAnswers(elf, name -> name.equals(victim) ? Bytes.of(bytes) : sound.get(name));
  }

  private static void assertAnswers(ElfFile elf, Function<String, Bytes> sections) {
    DebugInfo info = new DebugInfo(new Sections(sections));
    Section text = elf.section(".text").orElseThrow();
    LongStream.range(0, 60)
        .mapToObj(i -> info.locate(text.address() + text.size() * i / 60))
        .forEach(places -> assertThat(places).allMatch(place -> place.line() >= 0));
  }
}
