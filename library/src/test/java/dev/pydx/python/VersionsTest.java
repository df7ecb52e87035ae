package dev.pydx.python;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.binary.Bytes;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VersionsTest {
  private static Bytes bytes(String text) {
    return Bytes.of(text.getBytes(ISO_8859_1));
  }

  @Property(seed = "1")
  void aNumberAndItsTextAreTheSameVersion(
      @ForAll @IntRange(max = 255) int minor,
      @ForAll @IntRange(max = 255) int micro,
      @ForAll @IntRange(max = 15) int candidate) {
    long hex = 0x030000c0L + ((long) minor << 16) + ((long) micro << 8) + candidate;
    assertThat(Versions.ofHex(hex))
        .isPresent()
        .isEqualTo(Versions.parse("3." + minor + "." + micro + "rc" + candidate));
  }

  @Property(seed = "1")
  void whatIsParsedHasThreeNumbers(
      @ForAll @StringLength(max = 9) @Chars({'3', '1', '.', 'a', '+', ' '}) String text) {
    assertThat(Versions.parse(text).isPresent())
        .isEqualTo(text.matches("(\\d{1,3}\\.){2}\\d{1,3}(a\\d*)?\\+?"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "3.9.2+ (default, Feb 28 2021, 17:03:44) \n[GCC 10.2.1]",
        "3.9.2+ | packaged by conda-forge | (main) [Clang 11]"
      })
  void findsTheBannerAndPassesOverOtherVersions(String banner) {
    assertThat(Versions.inBanner(bytes("3.1.4 x\0" + banner + "\0")))
        .contains(new PythonVersion(3, 9, 2, "+"));
  }

  @Test
  void takesAConstantOnlyIfNoOtherCanBeTheVersion() {
    assertThat(Versions.amongConstants(bytes("\0003.2.0\0expat_2.7.1\0003.8.20\0")))
        .contains(new PythonVersion(3, 8, 20, ""));
    assertThat(Versions.amongConstants(bytes("\0003.8.20\0003.9.1\0"))).isEmpty();
  }
}
