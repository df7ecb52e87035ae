package dev.pydx.binary.dwarf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.FormatException;
import java.util.HexFormat;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExpressionTest {
  /** Register n holds {@code base} + 1000 n, and memory holds its address plus the size read. */
  private record Machine(long base) implements Expression.Machine {
    @Override
    public long register(int number) {
      return base + 1000L * number;
    }

    @Override
    public long load(long address, int size) {
      return address + size;
    }
  }

  private static long evaluate(String hex, long base) {
    return Expression.evaluate(
        Bytes.of(HexFormat.ofDelimiter(" ").parseHex(hex)), new Machine(base));
  }

  @ParameterizedTest
  @CsvSource({
    "37 32 1c, 5",
    "09 f9 32 1b, -3",
    "37 34 1d, 3",
    "09 f8 31 26, -4",
    "09 ff 08 3f 25, 1",
    "31 08 40 24, 0",
    "31 32 16 1c, 1",
    "31 32 33 17, 2",
    "31 32 33 17 13 13, 3",
    "31 32 33 15 02, 1",
    "09 ff 30 2d, 1",
    "35 31 28 01 00 1f, 5",
    "35 30 28 01 00 1f, -5",
    "77 78 06, 7000",
    "92 10 01 94 02 23 0a, 16013",
  })
  void evaluatesAsTheStandardSays(String code, long expected) {
    assertThat(evaluate(code, 0)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"22", "31 30 1b", "2f fd ff", "31 2f fc ff", "31 2f 00 80", "31 94 09", "0c 01"})
  void refusesWhatIsDamagedOrEndless(String code) {
    assertThatThrownBy(() -> evaluate(code, 0)).isInstanceOf(FormatException.class);
  }

  /** What ld writes for the PLT, where a stub has pushed a word once it is 11 bytes in. */
  @Property(seed = "1")
  void findsTheFrameOfALinkersStub(@ForAll @LongRange(max = 1L << 47) long base) {
    long pushed = (base + 16_000) % 16 >= 11 ? 8 : 0;
    assertThat(evaluate("77 08 80 00 3f 1a 3b 2a 33 24 22", base)).isEqualTo(base + 7008 + pushed);
  }

  @Property(seed = "1", tries = 5000)
  void randomCodeGivesTheSameValueTwiceOrIsRefused(
      @ForAll @Size(max = 12) byte[] code, @ForAll long top) {
    try {
      long value = Expression.evaluate(Bytes.of(code), new Machine(0), 1, -1, top);
      assertThat(Expression.evaluate(Bytes.of(code), new Machine(0), 1, -1, top)).isEqualTo(value);
    } catch (FormatException e) {
      assertThat(e).message().isNotBlank();
    }
  }
}
