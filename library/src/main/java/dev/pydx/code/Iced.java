package dev.pydx.code;

import com.github.icedland.iced.x86.Register;
import com.github.icedland.iced.x86.dec.ByteArrayCodeReader;
import com.github.icedland.iced.x86.dec.Decoder;
import com.github.icedland.iced.x86.info.OpAccess;
import dev.pydx.binary.Bytes;

/** Translates between the iced decoder's terms and ours. */
public final class Iced {
  /** The DWARF numbers of rax, rcx, rdx, rbx, rsp, rbp, rsi and rdi. The rest keep theirs. */
  private static final int[] DWARF = {0, 2, 1, 3, 7, 6, 4, 5};

  private Iced() {}

  public static Decoder decoder(Bytes code, long address) {
    Decoder decoder = new Decoder(Long.SIZE, new ByteArrayCodeReader(code.toArray()));
    decoder.setIP(address);
    return decoder;
  }

  /** The DWARF number of the general register that holds this one, or -1. */
  public static int dwarf(int register) {
    if (!Register.isGPR(register)) {
      return -1;
    }
    int number = Register.getNumber(Register.getFullRegister(register));
    return number < DWARF.length ? DWARF[number] : number;
  }

  public static boolean writes(int access) {
    return access == OpAccess.WRITE
        || access == OpAccess.COND_WRITE
        || access == OpAccess.READ_WRITE
        || access == OpAccess.READ_COND_WRITE;
  }
}
