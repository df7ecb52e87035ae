package dev.pydx.target.core;

import static dev.pydx.target.core.Parked.open;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.elf.ElfFile;
import dev.pydx.binary.elf.Segment;
import dev.pydx.target.Target;
import dev.pydx.testing.Command;
import dev.pydx.testing.Project;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * By default Linux allows a process too few mappings to need PN_XNUM, so these tests add segments
 * to a real core, and lay the file out as the kernel does.
 */
class LargeCoreTest {
  private static final long BASE = 1L << 40;

  @TempDir static Path folder;
  private static Parked parked;

  @BeforeAll
  static void dump() throws IOException {
    parked = Parked.run(folder);
  }

  @Test
  void readsMoreSegmentsThanTheHeaderCanCountEvenWhenTheCountIsCutOff() throws IOException {
    Path core = enlarged(70_000, 4096);
    try (RandomAccessFile file = new RandomAccessFile(core.toFile(), "rw")) {
      for (int lost : new int[] {0, 64}) {
        file.setLength(file.length() - lost);
        try (Target target = open(core)) {
          assertThat(target.addressSpace().mappings()).hasSizeGreaterThan(70_000);
          assertThat(target.memory().i64(BASE + 70_000 * 4096L - 8)).isEqualTo(-1);
          assertThat(target.memory().cString(parked.changed(), 99)).isEqualTo("as written");
          assertThat(target.limitations()).hasSize(lost == 0 ? 0 : 1);
        }
      }
    }
  }

  @Test
  void readsAFewPagesOfAHugeCore() throws IOException {
    Path core = enlarged(2, 32L << 30);
    open(core).close();
    long before = bytesRead();
    try (Target target = open(core)) {
      assertThat(target.memory().i64(BASE + (64L << 30) - 8)).isEqualTo(-1);
    }
    assertThat(bytesRead() - before).isLessThan(1 << 20);
  }

  @Test
  void unpacksIntoASparsePrivateFileWithoutAName() throws IOException {
    Path core = enlarged(1, 200 << 20);
    Command.of(Project.tool("zstd"), "-q", core).output();
    try (Target target = open(Path.of(core + ".zst"))) {
      assertThat(target.memory().i64(BASE + (200 << 20) - 8)).isEqualTo(-1);
      String script = "stat -L -c '%s %a %h %b' /proc/$PPID/fd/* 2>/dev/null; true";
      String[] status =
          Command.of("sh", "-c", script)
              .output()
              .lines()
              .map(line -> line.split(" "))
              .filter(fields -> Long.parseLong(fields[0]) == core.toFile().length())
              .findFirst()
              .orElseThrow();
      assertThat(status).as("mode and links").containsSequence("600", "0");
      assertThat(Long.parseLong(status[3]) * 512).isLessThan(2 << 20);
    }
  }

  private static long bytesRead() throws IOException {
    String line = Files.readAllLines(Path.of("/proc/thread-self/io")).getFirst();
    return Long.parseLong(line.substring("rchar: ".length()));
  }

  /** A sparse copy with more memory, of which only the last word is not zero. */
  private static Path enlarged(int count, long size) throws IOException {
    byte[] original = Files.readAllBytes(parked.kernelCore());
    int old = ElfFile.open(Bytes.of(original)).segments().size();
    int oldEnd = 64 + 56 * old;
    int shift = 56 * count;
    long end = original.length + shift + count * size;
    ByteBuffer head = ByteBuffer.allocate(oldEnd + shift).order(ByteOrder.LITTLE_ENDIAN);
    head.put(original, 0, oldEnd);
    head.putLong(40, end).putShort(56, (short) 0xffff).putShort(58, (short) 64);
    head.putShort(60, (short) 1);
    for (int at = 64; at < oldEnd; at += 56) {
      head.putLong(at + 8, head.getLong(at + 8) + shift);
    }
    for (int i = 0; i < count; i++) {
      head.putInt(Segment.LOAD).putInt(Segment.flags(true, false));
      head.putLong(original.length + shift + i * size).putLong(BASE + i * size).putLong(0);
      head.putLong(size).putLong(size).putLong(4096);
    }
    ByteBuffer tail = ByteBuffer.allocate(8 + 64).order(ByteOrder.LITTLE_ENDIAN);
    tail.putLong(-1).putInt(8 + 44, old + count);
    Path core = folder.resolve("enlarged-" + count);
    try (RandomAccessFile file = new RandomAccessFile(core.toFile(), "rw")) {
      file.write(head.array());
      file.write(Arrays.copyOfRange(original, oldEnd, original.length));
      file.seek(end - 8);
      file.write(tail.array());
    }
    return core;
  }
}
