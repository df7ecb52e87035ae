package dev.pydx.binary.dwarf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.FormatException;
import dev.pydx.binary.elf.ElfFile;
import dev.pydx.binary.elf.Section;
import dev.pydx.testing.Command;
import dev.pydx.testing.NativePrograms;
import dev.pydx.testing.Python;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class CallFrameInfoTest {
  private static final List<String> REGISTERS =
      List.of("rax rdx rcx rbx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15 ra".split(" "));

  @Test
  void agreesWithReadelfOnEveryRowOfAnInterpreter() {
    Path binary = Python.DEBIAN.executable();
    CallFrameInfo info = CallFrameInfo.ehFrame(Damage.read(binary));
    String table =
        Command.of("readelf", "--debug-dump=frames-interp,no-follow-links", binary).output();
    String[] columns = {};
    long end = 0;
    int rows = 0;
    for (String line : table.lines().toList()) {
      String[] words = line.strip().split(" +");
      if (line.contains(" FDE ") || line.contains(" CIE")) {
        end = line.contains("..") ? Long.parseLong(line.substring(line.indexOf("..") + 2), 16) : 0;
      } else if (words[0].equals("LOC")) {
        columns = words;
      } else if (words[0].length() == 16 && Long.parseLong(words[0], 16) < end) {
        long address = Long.parseLong(words[0], 16);
        UnwindRow row = info.find(address).orElseThrow().rowAt(address, REGISTERS.size());
        String[] ours = words.clone();
        ours[1] =
            row.cfaExpression().isPresent()
                ? "exp"
                : REGISTERS.get(row.cfaRegister()) + "+" + row.cfaOffset();
        for (int i = 2; i < words.length; i++) {
          ours[i] = inReadelfNotation(row.rules().get(REGISTERS.indexOf(columns[i])));
        }
        assertThat(String.join(" ", ours)).isEqualTo(String.join(" ", words));
        rows++;
      }
    }
    assertThat(rows).isGreaterThan(10_000);
  }

  private static String inReadelfNotation(RegisterRule rule) {
    return switch (rule.kind()) {
      case UNSPECIFIED, UNDEFINED -> "u";
      case AT_OFFSET -> "c" + rule.operand();
      case AT_EXPRESSION -> "exp";
      default -> rule.toString();
    };
  }

  @Property(seed = "1", tries = 2000)
  void damagedTablesGiveARowOrNone(@ForAll long seed, @ForAll boolean throughHeader) {
    Random random = new Random(seed);
    ElfFile sound = Damage.read(NativePrograms.library("stacks.c", "-O2"));
    Section victim =
        sound
            .section(throughHeader && random.nextBoolean() ? ".eh_frame_hdr" : ".eh_frame")
            .orElseThrow();
    Bytes damaged = Damage.mutate(sound.data(victim), random);
    byte[] file = sound.source().slice(0, sound.source().size()).toArray();
    damaged.copyTo(0, file, (int) victim.offset(), (int) damaged.size());
    CallFrameInfo info =
        throughHeader
            ? CallFrameInfo.ehFrame(ElfFile.open(Bytes.of(file)))
            : CallFrameInfo.ehFrame(damaged, victim.address());
    Section text = sound.section(".text").orElseThrow();
    for (long address = text.address(); address < text.address() + text.size(); address += 23) {
      Optional<FrameDescription> found = info.find(address);
      if (found.isPresent()) {
        assertThat(address).isBetween(found.get().start(), found.get().end() - 1);
        assertRowOrRefusal(found.get(), address);
      }
    }
  }

  @Property(seed = "1")
  void randomInstructionsGiveARowOrAreRefused(@ForAll @Size(max = 40) byte[] instructions) {
    var common =
        new CommonInformation(1, -8, 16, PointerEncoding.ABSOLUTE, false, false, Bytes.EMPTY);
    assertRowOrRefusal(new FrameDescription(common, 1, 5000, Bytes.of(instructions), 0), 4000);
  }

  private static void assertRowOrRefusal(FrameDescription description, long address) {
    try {
      UnwindRow row = description.rowAt(address, REGISTERS.size());
      assertThat(row.cfaRegister()).isBetween(-1, REGISTERS.size() - 1);
      assertThat(row.returnAddressRegister()).isBetween(0, row.rules().size() - 1);
    } catch (FormatException e) {
      assertThat(e).message().isNotBlank();
    }
  }
}
