package dev.pydx.binary.compress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pydx.binary.Bytes;
import dev.pydx.testing.Command;
import dev.pydx.testing.Damage;
import dev.pydx.testing.Project;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class CompressionTest {
  static final List<String> CHECKED =
      List.of("zstd", "zstd --long=28", "xz -1", "gzip", "lz4", "lz4 -BD -B4 -BX --content-size");
  static final List<String> UNCHECKED = List.of("lz4 -l", "lz4 -BD -B4 -9 --no-frame-crc");

  private static final byte[] PLAIN = sample();
  private static final Map<String, byte[]> COMPRESSED = new ConcurrentHashMap<>();

  @ParameterizedTest
  @FieldSource({"CHECKED", "UNCHECKED"})
  void readsEveryFrameThatTheToolWrites(String tool) throws IOException {
    byte[] once = compressed(tool);
    assertThat(Compression.of(Bytes.of(once)).orElseThrow().label()).isEqualTo(tool.split(" ")[0]);
    var out = new ByteArrayOutputStream();
    decompress(tool, joined(once, once), out);
    assertThat(Arrays.mismatch(out.toByteArray(), joined(PLAIN, PLAIN))).isEqualTo(-1);
  }

  @ParameterizedTest
  @FieldSource({"CHECKED", "UNCHECKED"})
  void givesTheStartOfAStreamThatIsCutShortAndThenFails(String tool) {
    byte[] whole = compressed(tool);
    var out = new ByteArrayOutputStream();
    assertThatThrownBy(() -> decompress(tool, Arrays.copyOf(whole, whole.length * 3 / 4), out))
        .isInstanceOf(IOException.class);
    assertThat(out.size()).isGreaterThan(PLAIN.length / 4);
    assertThat(Arrays.mismatch(out.toByteArray(), PLAIN)).isEqualTo(out.size());
  }

  @Test
  void looksPastASkippableFrameForTheFormat() throws IOException {
    byte[] skippable = {0x53, 0x2a, 0x4d, 0x18, 2, 0, 0, 0, 7, 7};
    for (String tool : List.of("zstd", "lz4")) {
      byte[] stream = joined(skippable, compressed(tool));
      assertThat(Compression.of(Bytes.of(stream)).orElseThrow().label()).isEqualTo(tool);
      var out = new ByteArrayOutputStream();
      decompress(tool, stream, out);
      assertThat(out.size()).isEqualTo(PLAIN.length);
    }
  }

  @Property(seed = "1", tries = 400)
  void neverPassesOffDamagedDataAsWhole(@ForAll("tools") String tool, @ForAll long seed) {
    byte[] whole = compressed(tool);
    var out = new ByteArrayOutputStream();
    try {
      decompress(tool, Damage.of(whole, seed, 8, 64, 8, whole.length), out);
    } catch (IOException e) {
      return;
    }
    assertThat(UNCHECKED.contains(tool) || Arrays.equals(out.toByteArray(), PLAIN)).isTrue();
  }

  @Provide
  Arbitrary<String> tools() {
    return Arbitraries.oneOf(Arbitraries.of(CHECKED), Arbitraries.of(UNCHECKED));
  }

  /** Zeros, noise, and repeats from near and far, which reach across blocks. */
  private static byte[] sample() {
    Random random = new Random(1);
    byte[] bytes = new byte[700_001];
    for (int at = 0; at < bytes.length; ) {
      int end = Math.min(bytes.length, at + random.nextInt(2000));
      int distance = 1 + random.nextInt(random.nextBoolean() ? 9 : 60_000);
      int kind = at >= 70_000 && at < 220_000 ? 0 : random.nextInt(3);
      for (; at < end; at++) {
        bytes[at] =
            kind == 0 || at < distance
                ? (byte) random.nextInt()
                : kind == 1 ? bytes[at - distance] : 0;
      }
    }
    return bytes;
  }

  private static byte[] compressed(String tool) {
    return COMPRESSED.computeIfAbsent(
        tool,
        key -> {
          Project.tool(tool.split(" ")[0]);
          try {
            Path folder = Project.scratch("compress");
            Files.write(folder.resolve("plain"), PLAIN);
            Command.of("sh", "-c", tool + " -c plain >packed").in(folder).output();
            return Files.readAllBytes(folder.resolve("packed"));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  private static void decompress(String tool, byte[] stream, ByteArrayOutputStream out)
      throws IOException {
    Compression format = Compression.of(Bytes.of(compressed(tool))).orElseThrow();
    try (InputStream in = format.open(new ByteArrayInputStream(stream))) {
      // An odd size, so that checksums are fed pieces that are not whole words.
      byte[] buffer = new byte[4099];
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        out.write(buffer, 0, count);
      }
    }
  }

  private static byte[] joined(byte[] first, byte[] second) {
    byte[] both = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, both, first.length, second.length);
    return both;
  }
}
