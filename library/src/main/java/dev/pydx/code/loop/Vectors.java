package dev.pydx.code.loop;

import com.github.icedland.iced.x86.EncodingKind;
import com.github.icedland.iced.x86.Mnemonic;
import java.util.Arrays;
import java.util.function.IntBinaryOperator;
import org.jspecify.annotations.Nullable;

/** The vector instructions that move data, and those with which the C library compares strings. */
final class Vectors {
  private static final int EQUAL = 0;
  private static final int UNEQUAL = 4;
  private static final int LOW_REGISTERS = 16;

  private final Operands operands;

  Vectors(Operands operands) {
    this.operands = operands;
  }

  /** Runs an instruction, unless it is not one of these or its inputs are not known. */
  boolean run(Machine machine, Operation op) {
    if (op.instruction.getBroadcast()) {
      return false;
    }
    return switch (op.mnemonic) {
      case Mnemonic.MOVDQA, Mnemonic.MOVDQU, Mnemonic.VMOVDQA, Mnemonic.VMOVDQU ->
          move(machine, op);
      case Mnemonic.MOVAPS, Mnemonic.MOVUPS, Mnemonic.VMOVAPS, Mnemonic.VMOVUPS ->
          move(machine, op);
      case Mnemonic.MOVAPD, Mnemonic.MOVUPD, Mnemonic.VMOVAPD, Mnemonic.VMOVUPD ->
          move(machine, op);
      case Mnemonic.VMOVDQU8, Mnemonic.VMOVDQU64, Mnemonic.VMOVDQA64 -> move(machine, op);
      case Mnemonic.PXOR, Mnemonic.XORPS, Mnemonic.XORPD -> xor(machine, op);
      case Mnemonic.VPXOR, Mnemonic.VXORPS, Mnemonic.VXORPD, Mnemonic.VPXORQ -> xor(machine, op);
      case Mnemonic.PAND, Mnemonic.ANDPS, Mnemonic.ANDPD, Mnemonic.VPAND, Mnemonic.VANDPD ->
          bytewise(machine, op, (a, b) -> a & b);
      case Mnemonic.PANDN, Mnemonic.ANDNPS, Mnemonic.ANDNPD, Mnemonic.VPANDN ->
          bytewise(machine, op, (a, b) -> ~a & b);
      case Mnemonic.POR, Mnemonic.ORPS, Mnemonic.ORPD, Mnemonic.VPOR ->
          bytewise(machine, op, (a, b) -> a | b);
      case Mnemonic.PMINUB, Mnemonic.VPMINUB -> bytewise(machine, op, Math::min);
      case Mnemonic.PCMPEQB, Mnemonic.VPCMPEQB -> bytewise(machine, op, (a, b) -> a == b ? -1 : 0);
      case Mnemonic.VPTESTMB -> bytewise(machine, op, (a, b) -> (a & b) != 0 ? -1 : 0);
      case Mnemonic.VPTESTNMB -> bytewise(machine, op, (a, b) -> (a & b) == 0 ? -1 : 0);
      case Mnemonic.VPCMPB, Mnemonic.VPCMPUB -> compare(machine, op);
      case Mnemonic.PMOVMSKB, Mnemonic.VPMOVMSKB ->
          signs(machine, op, read(machine, op.operand(1)));
      case Mnemonic.PUNPCKLQDQ, Mnemonic.VPUNPCKLQDQ, Mnemonic.MOVLHPS -> pair(machine, op);
      case Mnemonic.MOVHPS -> !op.operand(0).isMemory() && pair(machine, op);
      case Mnemonic.KMOVD -> moveMask(machine, op, Integer.BYTES);
      case Mnemonic.KMOVQ -> moveMask(machine, op, Long.BYTES);
      default -> false;
    };
  }

  static void zeroUpperHalves(Machine machine) {
    for (int i = 0; i < LOW_REGISTERS; i++) {
      byte[] old = machine.vector(i);
      if (old != null) {
        machine.setVector(i, Arrays.copyOf(Arrays.copyOf(old, SavedVectors.XMM_SIZE), old.length));
      }
    }
  }

  private boolean move(Machine machine, Operation op) {
    byte[] value = read(machine, op.operand(1));
    if (value != null && op.instruction.hasOpMask()) {
      Word mask = mask(machine, op);
      byte[] old =
          op.instruction.getZeroingMasking()
              ? new byte[value.length]
              : read(machine, op.operand(0));
      if (op.mnemonic != Mnemonic.VMOVDQU8 || !mask.isKnown() || old == null) {
        return false;
      }
      for (int i = 0; i < value.length; i++) {
        value[i] = (mask.bits() >>> i & 1) != 0 ? value[i] : old[i];
      }
    }
    return value != null && write(machine, op, value);
  }

  private boolean xor(Machine machine, Operation op) {
    Operand last = op.operand(op.count() - 1);
    if (last.isMemory() || last.register() != op.operand(op.count() - 2).register()) {
      return bytewise(machine, op, (a, b) -> a ^ b);
    }
    return !op.instruction.hasOpMask() && write(machine, op, new byte[op.size()]);
  }

  /** Compilers store two neighbouring words as one vector. */
  private boolean pair(Machine machine, Operation op) {
    byte[] low = read(machine, op.operand(op.count() - 2));
    byte[] high = read(machine, op.operand(op.count() - 1));
    if (low == null || high == null || low.length != SavedVectors.XMM_SIZE) {
      return false;
    }
    System.arraycopy(high, 0, low, Long.BYTES, Long.BYTES);
    return !op.instruction.hasOpMask() && write(machine, op, low);
  }

  private boolean compare(Machine machine, Operation op) {
    long predicate = op.operand(op.count() - 1).constant();
    return (predicate == EQUAL || predicate == UNEQUAL)
        && bytewise(machine, op, (a, b) -> (a == b) == (predicate == EQUAL) ? -1 : 0);
  }

  private boolean bytewise(Machine machine, Operation op, IntBinaryOperator function) {
    int first = op.count() == 2 ? 0 : 1;
    byte[] result = read(machine, op.operand(first));
    byte[] other = read(machine, op.operand(first + 1));
    if (result == null || other == null) {
      return false;
    }
    for (int i = 0; i < result.length; i++) {
      result[i] = (byte) function.applyAsInt(result[i] & 0xff, other[i] & 0xff);
    }
    return op.operand(0).kind() == Operand.Kind.VECTOR
        ? !op.instruction.hasOpMask() && write(machine, op, result)
        : signs(machine, op, result);
  }

  /** Writes the top bit of each byte to a general or mask register. */
  private boolean signs(Machine machine, Operation op, byte @Nullable [] value) {
    Word mask = mask(machine, op);
    if (value == null || !mask.isKnown()) {
      return false;
    }
    long bits = 0;
    for (int i = 0; i < value.length; i++) {
      bits |= value[i] < 0 ? 1L << i : 0;
    }
    operands.write(machine, op.operand(0), Word.of(bits & mask.bits()));
    return true;
  }

  private Word mask(Machine machine, Operation op) {
    return op.instruction.hasOpMask()
        ? operands.read(machine, Operand.register(op.instruction.getOpMask()))
        : Word.of(-1);
  }

  private boolean moveMask(Machine machine, Operation op, int size) {
    operands.write(machine, op.operand(0), operands.read(machine, op.operand(1)).part(0, size));
    return true;
  }

  /** A new copy of an operand's bytes, if all are known. */
  byte @Nullable [] read(Machine machine, Operand operand) {
    if (operand.kind() == Operand.Kind.VECTOR) {
      byte[] value = machine.vector(operand.register());
      return value == null ? null : Arrays.copyOf(value, operand.size());
    }
    byte[] value = new byte[operand.size()];
    for (int at = 0; at < value.length; at += Long.BYTES) {
      int size = Math.min(Long.BYTES, value.length - at);
      Word word =
          operand.isMemory()
              ? operands.load(machine, operand, operands.address(machine, operand).plus(at), size)
              : operands.read(machine, operand);
      if (!word.isKnown()) {
        return null;
      }
      put(value, at, size, word.bits());
    }
    return value;
  }

  /** Writes the first operand. Only the encodings of SSE keep the rest of a register. */
  boolean write(Machine machine, Operation op, byte[] value) {
    Operand operand = op.operand(0);
    if (operand.kind() == Operand.Kind.VECTOR) {
      boolean keeps = op.instruction.getEncoding() == EncodingKind.LEGACY;
      byte[] old = keeps ? machine.vector(operand.register()) : null;
      // Code in SSE never looks at the rest, so that may as well be zero where it is not known.
      byte[] whole = old == null ? new byte[SavedVectors.SIZE] : old.clone();
      System.arraycopy(Arrays.copyOf(value, operand.size()), 0, whole, 0, operand.size());
      machine.setVector(operand.register(), whole);
    } else if (operand.isMemory()) {
      Word address = operands.address(machine, operand);
      for (int at = 0; at < operand.size(); at += Long.BYTES) {
        int size = Math.min(Long.BYTES, operand.size() - at);
        operands.store(machine, address.plus(at), size, Word.of(get(value, at, size)));
      }
    } else {
      operands.write(machine, operand, Word.of(get(value, 0, operand.size())));
    }
    return true;
  }

  static long get(byte[] bytes, int at, int size) {
    long value = 0;
    for (int i = size - 1; i >= 0; i--) {
      value = value << Byte.SIZE | (bytes[at + i] & 0xff);
    }
    return value;
  }

  static void put(byte[] bytes, int at, int size, long value) {
    for (int i = 0; i < size; i++) {
      bytes[at + i] = (byte) (value >>> (i * Byte.SIZE));
    }
  }
}
