package dev.pydx.binary.dwarf;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.elf.ElfFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;

/** Reads real files, and damages their bytes in the ways that parsers find hardest. */
final class Damage {
  private static final byte[] EXTREMES = {0, 1, 0x7f, (byte) 0x80, (byte) 0xff};

  private Damage() {}

  static ElfFile read(Path file) {
    try {
      return ElfFile.open(Bytes.of(Files.readAllBytes(file)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Bytes mutate(Bytes sound, Random random) {
    byte[] bytes = sound.toArray();
    for (int count = random.nextInt(1, 6); count > 0; count--) {
      // Headers are short, and would seldom be hit otherwise.
      int at = random.nextInt(random.nextInt(4) == 0 ? Math.min(bytes.length, 48) : bytes.length);
      if (random.nextBoolean()) {
        bytes[at] = (byte) random.nextInt();
      } else {
        int end = Math.min(bytes.length, at + random.nextInt(1, 11));
        Arrays.fill(bytes, at, end, EXTREMES[random.nextInt(EXTREMES.length)]);
      }
    }
    return Bytes.of(bytes)
        .slice(0, random.nextInt(10) == 0 ? random.nextInt(bytes.length) : bytes.length);
  }
}
