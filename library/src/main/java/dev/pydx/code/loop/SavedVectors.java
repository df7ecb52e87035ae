package dev.pydx.code.loop;

import dev.pydx.binary.Bytes;

/** The vector registers in an XSAVE area: see Intel's manual, volume 1, section 13.4. */
record SavedVectors(Bytes area) {
  static final int COUNT = 32;
  static final int MASKS = 8;
  static final int SIZE = 64;
  static final int XMM_SIZE = 16;

  private static final int YMM_SIZE = 32;
  private static final int LOW_COUNT = 16;
  private static final int XMM = 160;
  private static final int YMM_UPPER = 576;

  /**
   * The parts of AVX-512 follow each other. Intel leaves room for MPX before them; AMD does not.
   */
  private static final int INTEL_AVX512 = 1088;

  private static final int AMD_AVX512 = 832;
  private static final int ZMM_UPPER = MASKS * Long.BYTES;
  private static final int HIGH_ZMM = ZMM_UPPER + LOW_COUNT * YMM_SIZE;
  private static final int AVX512_SIZE = HIGH_ZMM + LOW_COUNT * SIZE;

  void restore(Machine machine) {
    int avx512 = area.size() >= INTEL_AVX512 + AVX512_SIZE ? INTEL_AVX512 : AMD_AVX512;
    boolean wide = area.size() >= avx512 + AVX512_SIZE;
    for (int i = 0; i < LOW_COUNT; i++) {
      byte[] low = new byte[SIZE];
      area.copyTo(XMM + (long) i * XMM_SIZE, low, 0, XMM_SIZE);
      if (area.size() >= YMM_UPPER + LOW_COUNT * XMM_SIZE) {
        area.copyTo(YMM_UPPER + (long) i * XMM_SIZE, low, XMM_SIZE, XMM_SIZE);
      }
      if (wide) {
        area.copyTo(avx512 + ZMM_UPPER + (long) i * YMM_SIZE, low, YMM_SIZE, YMM_SIZE);
        byte[] high = area.slice(avx512 + HIGH_ZMM + (long) i * SIZE, SIZE).toArray();
        machine.setVector(LOW_COUNT + i, high);
      }
      machine.setVector(i, low);
    }
    for (int i = 0; wide && i < MASKS; i++) {
      machine.set(Machine.FIRST_MASK + i, Word.of(area.i64(avx512 + (long) i * Long.BYTES)));
    }
  }
}
