package dev.pydx.python.object;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.binary.Bytes;
import dev.pydx.testing.Python;
import dev.pydx.testing.Staged;
import java.nio.charset.StandardCharsets;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class LiteralsTest {
  @Test
  void floatsLookAsTheInterpreterPrintsThem() {
    List<String> lines =
        Staged.command(Python.DEBIAN, "oracle.py", "floats").output().lines().toList();
    assertThat(lines).hasSizeGreaterThan(2000);
    for (String line : lines) {
      String[] words = line.split(" ", -1);
      assertThat(Literals.ofFloat(Double.longBitsToDouble(Long.parseLong(words[0]))))
          .isEqualTo(words[1]);
    }
  }

  @Property(seed = "1")
  void quotedTextHasNoControlCharacters(@ForAll String text) {
    assertThat(Literals.quoted(text, false).chars()).noneMatch(c -> Character.isISOControl(c));
    assertThat(Literals.quoted(text, true)).matches("[ -~]+");
  }

  @Property(seed = "1")
  void wideStringsDecodeToTheirCodePoints(@ForAll String text) {
    assertThat(Strings.decode(Bytes.of(text.getBytes(StandardCharsets.UTF_32LE)), 4))
        .isEqualTo(text);
  }

  @Property(seed = "1")
  void anyBytesDecodeToACharacterOrTwoEach(@ForAll byte[] data) {
    assertThat(Strings.decode(Bytes.of(data), 4).length())
        .isBetween(data.length / 4, data.length / 4 * 2);
  }
}
