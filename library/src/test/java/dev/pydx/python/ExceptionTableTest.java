package dev.pydx.python;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.binary.Bytes;
import dev.pydx.testing.Python;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ExceptionTableTest {
  private static final String ORACLE =
      """
      import dis, subprocess
      code = subprocess.Popen.__init__.__code__
      print(code.co_exceptiontable.hex())
      for it in dis.Bytecode(code).exception_entries:
          print(it.start, it.end, it.target, it.depth, int(it.lasti))
      """;

  static List<Python> pythons() {
    return Python.some("3.11", "3.15");
  }

  @ParameterizedTest
  @MethodSource("pythons")
  void entriesAreThoseThatTheInterpreterReads(Python python) {
    List<String> lines = python.command("-c", ORACLE).output().lines().toList();
    ExceptionTable table = new ExceptionTable(Bytes.of(HexFormat.of().parseHex(lines.getFirst())));
    assertThat(lines).hasSizeGreaterThan(5);
    for (String line : lines.subList(1, lines.size())) {
      int[] it = Arrays.stream(line.split(" ")).mapToInt(Integer::parseInt).toArray();
      ExceptionTable.Entry entry = new ExceptionTable.Entry(it[0], it[1], it[2], it[3], it[4] == 1);
      assertThat(table.covering(entry.start())).isEqualTo(entry);
      assertThat(table.covering(entry.end() - 1)).isEqualTo(entry);
      assertThat(table.covering(entry.end())).isNotEqualTo(entry);
    }
  }

  @Property(tries = 300, seed = "1")
  void anyBytesGiveOnlyEntriesThatCoverTheOffset(
      @ForAll byte[] bytes, @ForAll @IntRange(max = 300) int offset) {
    ExceptionTable.Entry entry = new ExceptionTable(Bytes.of(bytes)).covering(offset);
    assertThat(entry == null || (entry.start() <= offset && offset < entry.end())).isTrue();
  }
}
