package dev.pydx.binary.dwarf;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.Cursor;
import dev.pydx.binary.FormatException;

/**
 * A CIE: what many frame descriptions share (DWARF 5, section 6.4.1).
 *
 * @param augmented whether each description has augmentation data to skip
 */
record CommonInformation(
    long codeAlignment,
    long dataAlignment,
    int returnAddressRegister,
    int pointerEncoding,
    boolean augmented,
    boolean signalFrame,
    Bytes instructions) {

  /** Reads the fields that follow the CIE's id, up to {@code end}. */
  static CommonInformation read(Cursor cursor, long end) {
    int version = cursor.u8();
    String augmentation = cursor.cString();
    boolean augmented = augmentation.startsWith("z");
    if ((version != 1 && version != 3 && version != 4) || !(augmented || augmentation.isEmpty())) {
      throw new FormatException("unknown kind of CIE");
    }
    if (version == 4 && (cursor.u8() != Long.BYTES || cursor.u8() != 0)) {
      throw new FormatException("a CIE for short or segmented addresses");
    }
    long codeAlignment = cursor.uleb();
    long dataAlignment = cursor.sleb();
    int returnAddress = version == 1 ? cursor.u8() : (int) cursor.uleb();
    int encoding =
        augmented
            ? pointerEncoding(augmentation, new Cursor(cursor.take(cursor.uleb()), 0))
            : PointerEncoding.ABSOLUTE;
    return new CommonInformation(
        codeAlignment,
        dataAlignment,
        returnAddress,
        encoding,
        augmented,
        augmentation.indexOf('S') >= 0,
        cursor.take(end - cursor.position()));
  }

  private static int pointerEncoding(String augmentation, Cursor data) {
    for (int i = 1; i < augmentation.length(); i++) {
      switch (augmentation.charAt(i)) {
        case 'R' -> {
          return data.u8();
        }
        case 'L' -> data.skip(1);
        case 'P' -> PointerEncoding.number(data, data.u8());
        case 'S', 'B', 'G' -> {}
        default -> throw new FormatException("unknown CIE augmentation");
      }
    }
    return PointerEncoding.ABSOLUTE;
  }
}
