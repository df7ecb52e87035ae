package dev.pydx.code.loop;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.MemorySize;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.Register;
import dev.pydx.code.Iced;

/**
 * What an instruction reads or writes.
 *
 * @param register its number in a {@link Machine}; for memory the base, or -1
 * @param at the byte of the register at which it starts, which is 1 for ah and its like
 * @param index the register that is scaled, or -1
 * @param constant the value, or the displacement
 */
record Operand(Kind kind, int size, int register, int at, int index, int scale, long constant) {
  enum Kind {
    REGISTER,
    VECTOR,
    CONSTANT,
    MEMORY,
    /** Memory that is addressed from the thread pointer. */
    THREAD_LOCAL,
    UNSUPPORTED
  }

  private static final Operand UNSUPPORTED = new Operand(Kind.UNSUPPORTED, 0, -1, 0, -1, 0, 0);

  static Operand of(Instruction instruction, int position) {
    int kind = instruction.getOpKind(position);
    if (kind == OpKind.REGISTER) {
      return register(instruction.getOpRegister(position));
    } else if (kind == OpKind.MEMORY) {
      return memory(instruction);
    } else if (kind == OpKind.NEAR_BRANCH64) {
      return constant(instruction.getNearBranchTarget());
    }
    boolean immediate = kind >= OpKind.IMMEDIATE8 && kind <= OpKind.IMMEDIATE32TO64;
    return immediate ? constant(instruction.getImmediate(position)) : UNSUPPORTED;
  }

  /** The low bytes of a general register. */
  static Operand general(int register, int size) {
    return new Operand(Kind.REGISTER, size, register, 0, -1, 0, 0);
  }

  static Operand register(int name) {
    int size = Register.getSize(name);
    if (Register.isGPR(name)) {
      int at = name >= Register.AH && name <= Register.BH ? 1 : 0;
      return new Operand(Kind.REGISTER, size, Iced.dwarf(name), at, -1, 0, 0);
    } else if (Register.isK(name)) {
      return general(Machine.FIRST_MASK + Register.getNumber(name), Long.BYTES);
    }
    return Register.isVectorRegister(name)
        ? new Operand(Kind.VECTOR, size, Register.getNumber(name), 0, -1, 0, 0)
        : UNSUPPORTED;
  }

  private static Operand constant(long value) {
    return new Operand(Kind.CONSTANT, Long.BYTES, -1, 0, -1, 0, value);
  }

  private static Operand memory(Instruction instruction) {
    int base = instruction.getMemoryBase();
    int index = instruction.getMemoryIndex();
    boolean plain =
        (base == Register.NONE || base == Register.RIP || Register.isGPR64(base))
            && (index == Register.NONE || Register.isGPR64(index))
            && instruction.getMemorySegment() != Register.GS;
    if (!plain) {
      return UNSUPPORTED;
    }
    return new Operand(
        instruction.getMemorySegment() == Register.FS ? Kind.THREAD_LOCAL : Kind.MEMORY,
        MemorySize.getSize(instruction.getMemorySize()),
        Iced.dwarf(base),
        0,
        Iced.dwarf(index),
        instruction.getMemoryIndexScale(),
        instruction.getMemoryDisplacement64());
  }

  boolean isMemory() {
    return kind == Kind.MEMORY || kind == Kind.THREAD_LOCAL;
  }
}
