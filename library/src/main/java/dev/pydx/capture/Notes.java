package dev.pydx.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;

/** The contents of a note segment, in the making. */
final class Notes {
  static final int ALIGNMENT = 4;

  /** The data of a note: 64-bit numbers, and strings that end with a NUL. */
  static final class Fields {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    Fields numbers(long... numbers) {
      for (long number : numbers) {
        out.writeBytes(CoreHeaders.buffer(Long.BYTES).putLong(number).array());
      }
      return this;
    }

    Fields text(String text) {
      out.writeBytes(text.replace('\0', ' ').getBytes(UTF_8));
      out.write(0);
      return this;
    }

    byte[] toArray() {
      return out.toByteArray();
    }
  }

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  void add(String owner, int type, byte[] data) {
    byte[] name = new Fields().text(owner).toArray();
    out.writeBytes(
        CoreHeaders.buffer(3 * Integer.BYTES)
            .putInt(name.length)
            .putInt(data.length)
            .putInt(type)
            .array());
    addPadded(name);
    addPadded(data);
  }

  byte[] toArray() {
    return out.toByteArray();
  }

  private void addPadded(byte[] bytes) {
    out.writeBytes(bytes);
    out.writeBytes(new byte[-bytes.length & (ALIGNMENT - 1)]);
  }
}
