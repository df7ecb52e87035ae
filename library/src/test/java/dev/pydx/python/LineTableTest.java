package dev.pydx.python;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.binary.Bytes;
import dev.pydx.testing.Python;
import dev.pydx.testing.Staged;
import java.util.HexFormat;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LineTableTest {
  @ParameterizedTest
  @MethodSource("dev.pydx.testing.Python#all")
  void givesEveryInstructionTheLineThatTheInterpreterDoes(Python python) {
    LineTable format = LineTable.of(Versions.parse(python.version()).orElseThrow());
    List<String> codes = Staged.command(python, "oracle.py", "lines").output().lines().toList();
    assertThat(codes).hasSizeGreaterThan(10);
    for (String code : codes) {
      String[] words = code.split(" ", -1);
      Bytes table = Bytes.of(HexFormat.of().parseHex(words[0]));
      for (int i = 2; i < words.length; i++) {
        assertThat(format.line(table, Integer.parseInt(words[1]), (i - 2L) * LineTable.CODE_UNIT))
            .isEqualTo(Math.max(0, Integer.parseInt(words[i])));
      }
    }
  }

  @Property(seed = "1")
  void anyBytesGiveALineOrNone(
      @ForAll LineTable format,
      @ForAll byte[] table,
      @ForAll int firstLine,
      @ForAll @IntRange(min = -2, max = 500) int offset) {
    assertThat(format.line(Bytes.of(table), firstLine, offset)).isNotNegative();
  }
}
