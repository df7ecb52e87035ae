package dev.pydx.code.loop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pydx.target.AddressSpace;
import dev.pydx.target.Mapping;
import dev.pydx.target.Memory;
import dev.pydx.target.Registers;
import dev.pydx.target.X64;
import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SimulatorTest {
  private static final long CODE = 0x10000;
  private static final int[] GENERAL = {X64.RAX, X64.RCX, X64.RDX, Machine.FLAGS};

  /** One page, which starts with the code and is also the stack. */
  private record Page(Memory memory, Machine machine) {
    static Page of(byte[] code) {
      byte[] page = Arrays.copyOf(code, Memory.PAGE_SIZE);
      Memory memory =
          (address, into, offset, length) -> {
            if (address < CODE || address >= CODE + page.length) {
              return 0;
            }
            int count = (int) Math.min(length, CODE + page.length - address);
            System.arraycopy(page, (int) (address - CODE), into, offset, count);
            return count;
          };
      Mapping mapping = new Mapping(CODE, CODE + page.length, true, true, true, "", 0, false);
      long[] pointers = new long[X64.INSTANCE.registerCount()];
      Arrays.fill(pointers, CODE + page.length / 2);
      Registers registers = Registers.of(X64.INSTANCE, pointers, -1).with(X64.RIP, CODE);
      Surroundings surroundings =
          new Surroundings(memory, new AddressSpace(List.of(mapping), List.of()));
      return new Page(memory, new Machine(surroundings, registers.withFlags(0)));
    }

    Run run(long budget) {
      Operands operands = new Operands(Word.UNKNOWN);
      return new Run(new Simulator(memory, address -> false, operands), operands, budget);
    }
  }

  @Test
  void instructionsGiveWhatTheCpuGives() {
    Path program = Compiler.build("spin/instructions.c", "instructions", "-mno-red-zone");
    List<String> lines = Command.of(program).output().lines().toList();
    assertThat(lines).hasSizeGreaterThan(10_000).allSatisfy(SimulatorTest::agrees);
  }

  private static void agrees(String line) {
    String[] fields = line.split("\t", -1);
    byte[] code = HexFormat.of().parseHex(fields[1]);
    long[] words =
        Arrays.stream(fields).skip(2).mapToLong(HexFormat::fromHexDigitsToLong).toArray();
    Page page = Page.of(code);
    Machine machine = page.machine();
    for (int i = 0; i < GENERAL.length; i++) {
      machine.set(GENERAL[i], Word.of(words[i]));
    }
    machine.setVector(0, vector(words, 4));
    machine.setVector(1, vector(words, 6));
    Run run = page.run(10);
    while (machine.pc < CODE + code.length) {
      run.step(machine);
    }
    for (int i = 0; i < 3; i++) {
      assertThat(machine.get(GENERAL[i]).known()).isEqualTo(-1);
      assertThat(machine.get(GENERAL[i]).bits()).isEqualTo(words[8 + i]);
    }
    Word flags = machine.get(Machine.FLAGS);
    assertThat(flags.bits() & Flags.ALL).isEqualTo(words[11] & flags.known() & Flags.ALL);
    assertThat(Objects.requireNonNull(machine.vector(0))).isEqualTo(vector(words, 12));
    assertThat(Objects.requireNonNull(machine.vector(1))).isEqualTo(vector(words, 14));
  }

  private static byte[] vector(long[] words, int first) {
    byte[] bytes = new byte[SavedVectors.SIZE];
    Vectors.put(bytes, 0, Long.BYTES, words[first]);
    Vectors.put(bytes, Long.BYTES, Long.BYTES, words[first + 1]);
    return bytes;
  }

  @Property(seed = "1", tries = 20_000)
  void anyCodeEndsOnlyByLosingTheWay(@ForAll long seed) {
    byte[] code = new byte[64];
    new Random(seed).nextBytes(code);
    Page page = Page.of(code);
    for (int i = 0; i < SavedVectors.COUNT; i++) {
      page.machine().setVector(i, new byte[SavedVectors.SIZE]);
    }
    assertThatThrownBy(() -> page.run(200).through(page.machine(), -1)).isInstanceOf(Lost.class);
  }

  @Property(seed = "1")
  void aJoinOfTwoWordsAllowsBoth(@ForAll long a, @ForAll long b, @ForAll long known) {
    Word joined = Word.partly(a, known).either(Word.of(b));
    assertThat(joined.covers(Word.of(a))).isTrue();
    assertThat(joined.covers(Word.of(b))).isTrue();
  }
}
