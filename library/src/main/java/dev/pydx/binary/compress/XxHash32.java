package dev.pydx.binary.compress;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The checksum of LZ4 frames: XXH32 with seed 0 (xxHash specification, "XXH32 algorithm"). */
final class XxHash32 {
  private static final int PRIME_1 = 0x9e3779b1;
  private static final int PRIME_2 = 0x85ebca77;
  private static final int PRIME_3 = 0xc2b2ae3d;
  private static final int PRIME_4 = 0x27d4eb2f;
  private static final int PRIME_5 = 0x165667b1;
  private static final int STRIPE = 16;

  private final int[] lanes = {(int) ((long) PRIME_1 + PRIME_2), PRIME_2, 0, -PRIME_1};
  private final byte[] pending = new byte[STRIPE];
  private long total;

  static int of(byte[] bytes, int length) {
    XxHash32 hash = new XxHash32();
    hash.update(bytes, 0, length);
    return hash.value();
  }

  void update(byte[] bytes, int offset, int length) {
    int held = (int) (total % STRIPE);
    total += length;
    int at = offset;
    int end = offset + length;
    if (held > 0) {
      int count = Math.min(STRIPE - held, length);
      System.arraycopy(bytes, at, pending, held, count);
      at += count;
      if (held + count < STRIPE) {
        return;
      }
      consume(pending, 0, STRIPE);
    }
    at = consume(bytes, at, end);
    System.arraycopy(bytes, at, pending, 0, end - at);
  }

  int value() {
    int hash =
        total < STRIPE
            ? PRIME_5
            : Integer.rotateLeft(lanes[0], 1)
                + Integer.rotateLeft(lanes[1], 7)
                + Integer.rotateLeft(lanes[2], 12)
                + Integer.rotateLeft(lanes[3], 18);
    hash += (int) total;
    ByteBuffer rest = ByteBuffer.wrap(pending, 0, (int) (total % STRIPE));
    rest.order(ByteOrder.LITTLE_ENDIAN);
    while (rest.remaining() >= Integer.BYTES) {
      hash = Integer.rotateLeft(hash + rest.getInt() * PRIME_3, 17) * PRIME_4;
    }
    while (rest.hasRemaining()) {
      hash = Integer.rotateLeft(hash + (rest.get() & 0xff) * PRIME_5, 11) * PRIME_1;
    }
    hash = (hash ^ hash >>> 15) * PRIME_2;
    hash = (hash ^ hash >>> 13) * PRIME_3;
    return hash ^ hash >>> 16;
  }

  /** Takes in the whole stripes of a range, and returns where they end. */
  private int consume(byte[] bytes, int start, int end) {
    ByteBuffer words = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    int at = start;
    for (; at + STRIPE <= end; at += STRIPE) {
      for (int lane = 0; lane < lanes.length; lane++) {
        int word = words.getInt(at + lane * Integer.BYTES);
        lanes[lane] = Integer.rotateLeft(lanes[lane] + word * PRIME_2, 13) * PRIME_1;
      }
    }
    return at;
  }
}
