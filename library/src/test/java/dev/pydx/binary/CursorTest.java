package dev.pydx.binary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class CursorTest {
  @Property(seed = "1")
  void readsBackAnyUnsignedLeb128(@ForAll long value) {
    var out = new ByteArrayOutputStream();
    long rest = value;
    for (; (rest >>> 7) != 0; rest >>>= 7) {
      out.write((int) rest | 0x80);
    }
    out.write((int) rest);
    assertThat(new Cursor(Bytes.of(out.toByteArray()), 0).uleb()).isEqualTo(value);
  }

  @Property(seed = "1")
  void readsBackAnySignedLeb128(@ForAll long value) {
    var out = new ByteArrayOutputStream();
    long rest = value;
    for (; rest < -64 || rest > 63; rest >>= 7) {
      out.write((int) rest | 0x80);
    }
    out.write((int) rest & 0x7f);
    assertThat(new Cursor(Bytes.of(out.toByteArray()), 0).sleb()).isEqualTo(value);
  }

  @Test
  void refusesANumberThatIsCutShort() {
    Cursor cursor = new Cursor(Bytes.of(new byte[] {(byte) 0x80}), 0);
    assertThatThrownBy(cursor::uleb).isInstanceOf(FormatException.class);
  }
}
