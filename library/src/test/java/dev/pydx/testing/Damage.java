package dev.pydx.testing;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;

/** Damages files the way that parsers mind most, reproducibly from a seed. */
public final class Damage {
  private static final long[] EXTREMES = {
    0, 1, -1, 0xffff, Integer.MAX_VALUE, 0xffffffffL, 1L << 40, Long.MAX_VALUE, Long.MIN_VALUE
  };

  private Damage() {}

  /**
   * A copy with a few fields overwritten, and sometimes cut short.
   *
   * @param regions the start and end of each range that is worth damaging
   */
  public static byte[] of(byte[] original, long seed, long... regions) {
    Random random = new Random(seed);
    ByteBuffer copy = ByteBuffer.wrap(original.clone()).order(ByteOrder.LITTLE_ENDIAN);
    for (int edits = 1 + random.nextInt(6); edits > 0; edits--) {
      int region = 2 * random.nextInt(regions.length / 2);
      long place = random.nextLong(regions[region], regions[region + 1]);
      int at = (int) Math.min(place, original.length - Long.BYTES);
      long extreme = EXTREMES[random.nextInt(EXTREMES.length)];
      switch (random.nextInt(4)) {
        case 0 -> copy.put(at, (byte) random.nextInt());
        case 1 -> copy.putInt(at & -4, (int) extreme);
        case 2 -> copy.putLong(at & -8, extreme);
        default -> copy.putLong(at & -8, copy.getLong(at & -8) + 8L * random.nextInt(-600, 600));
      }
    }
    boolean cut = random.nextInt(4) == 0;
    return cut ? Arrays.copyOf(copy.array(), random.nextInt(original.length)) : copy.array();
  }
}
