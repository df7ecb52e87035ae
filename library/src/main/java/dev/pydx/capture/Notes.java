package dev.pydx.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pydx.binary.Bytes;
import dev.pydx.target.core.CaptureFormat;
import java.io.ByteArrayOutputStream;
import java.util.Collection;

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

    Fields list(Collection<Integer> ids) {
      numbers(ids.size());
      ids.forEach(this::numbers);
      return this;
    }

    Fields bytes(Bytes bytes) {
      numbers(bytes.size());
      out.writeBytes(bytes.toArray());
      return this;
    }

    byte[] toArray() {
      return out.toByteArray();
    }
  }

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  /** Adds a note of pydx's own. */
  void add(int type, Fields fields) {
    add(CaptureFormat.NOTE_OWNER, type, fields.toArray());
  }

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
