package dev.pydx.code.loop;

import com.github.icedland.iced.x86.Mnemonic;
import java.util.Arrays;
import java.util.function.DoubleBinaryOperator;

/** The instructions on one float or double, with the default rounding, which is also Java's. */
final class Scalars {
  private static final int SINGLE = Float.BYTES;
  private static final int DOUBLE = Double.BYTES;

  private final Vectors vectors;

  Scalars(Vectors vectors) {
    this.vectors = vectors;
  }

  /** Runs an instruction, unless it is not one of these or its inputs are not known. */
  boolean run(Machine machine, Operation op) {
    if (op.instruction.hasOpMask() || op.instruction.getRoundingControl() != 0) {
      return false;
    }
    return switch (op.mnemonic) {
      case Mnemonic.MOVD, Mnemonic.VMOVD -> extend(machine, op, SINGLE);
      case Mnemonic.MOVQ, Mnemonic.VMOVQ -> extend(machine, op, DOUBLE);
      case Mnemonic.MOVSS, Mnemonic.VMOVSS -> move(machine, op, SINGLE);
      case Mnemonic.MOVSD, Mnemonic.VMOVSD -> move(machine, op, DOUBLE);
      case Mnemonic.ADDSS, Mnemonic.VADDSS -> compute(machine, op, SINGLE, (a, b) -> a + b);
      case Mnemonic.ADDSD, Mnemonic.VADDSD -> compute(machine, op, DOUBLE, (a, b) -> a + b);
      case Mnemonic.SUBSS, Mnemonic.VSUBSS -> compute(machine, op, SINGLE, (a, b) -> a - b);
      case Mnemonic.SUBSD, Mnemonic.VSUBSD -> compute(machine, op, DOUBLE, (a, b) -> a - b);
      case Mnemonic.MULSS, Mnemonic.VMULSS -> compute(machine, op, SINGLE, (a, b) -> a * b);
      case Mnemonic.MULSD, Mnemonic.VMULSD -> compute(machine, op, DOUBLE, (a, b) -> a * b);
      case Mnemonic.DIVSS, Mnemonic.VDIVSS -> compute(machine, op, SINGLE, (a, b) -> a / b);
      case Mnemonic.DIVSD, Mnemonic.VDIVSD -> compute(machine, op, DOUBLE, (a, b) -> a / b);
      case Mnemonic.SQRTSD, Mnemonic.VSQRTSD ->
          compute(machine, op, DOUBLE, (a, b) -> Math.sqrt(b));
      case Mnemonic.CVTSS2SD, Mnemonic.VCVTSS2SD -> convert(machine, op, SINGLE, DOUBLE);
      case Mnemonic.CVTSD2SS, Mnemonic.VCVTSD2SS -> convert(machine, op, DOUBLE, SINGLE);
      case Mnemonic.CVTSI2SS, Mnemonic.VCVTSI2SS -> fromInteger(machine, op, SINGLE);
      case Mnemonic.CVTSI2SD, Mnemonic.VCVTSI2SD -> fromInteger(machine, op, DOUBLE);
      case Mnemonic.COMISS, Mnemonic.UCOMISS, Mnemonic.VCOMISS, Mnemonic.VUCOMISS ->
          compare(machine, op, SINGLE);
      case Mnemonic.COMISD, Mnemonic.UCOMISD, Mnemonic.VCOMISD, Mnemonic.VUCOMISD ->
          compare(machine, op, DOUBLE);
      default -> false;
    };
  }

  private boolean extend(Machine machine, Operation op, int size) {
    byte[] value = vectors.read(machine, op.operand(1));
    return value != null && vectors.write(machine, op, Arrays.copyOf(value, size));
  }

  private boolean move(Machine machine, Operation op, int size) {
    if (op.operand(0).isMemory() || op.operand(1).isMemory()) {
      return extend(machine, op, size);
    }
    byte[] value = vectors.read(machine, op.operand(op.count() - 1));
    return value != null && merge(machine, op, size, Vectors.get(value, 0, size));
  }

  /** A double has room enough that rounding its result again gives that of floats. */
  private boolean compute(Machine machine, Operation op, int size, DoubleBinaryOperator function) {
    byte[] a = vectors.read(machine, op.operand(op.count() - 2));
    byte[] b = vectors.read(machine, op.operand(op.count() - 1));
    return a != null
        && b != null
        && merge(
            machine, op, size, bits(function.applyAsDouble(value(a, size), value(b, size)), size));
  }

  private boolean convert(Machine machine, Operation op, int from, int to) {
    byte[] source = vectors.read(machine, op.operand(op.count() - 1));
    return source != null && merge(machine, op, to, bits(value(source, from), to));
  }

  private boolean fromInteger(Machine machine, Operation op, int size) {
    byte[] source = vectors.read(machine, op.operand(op.count() - 1));
    if (source == null) {
      return false;
    }
    long number = Word.of(Vectors.get(source, 0, source.length)).signExtended(source.length).bits();
    double rounded = size == SINGLE ? (double) (float) number : (double) number;
    return merge(machine, op, size, bits(rounded, size));
  }

  private boolean compare(Machine machine, Operation op, int size) {
    byte[] left = vectors.read(machine, op.operand(0));
    byte[] right = vectors.read(machine, op.operand(1));
    if (left == null || right == null) {
      return false;
    }
    double a = value(left, size);
    double b = value(right, size);
    long unordered = Flags.ZERO | Flags.PARITY | Flags.CARRY;
    Flags.set(
        machine, a > b ? 0 : a < b ? Flags.CARRY : a == b ? Flags.ZERO : unordered, Flags.ALL);
    return true;
  }

  /** Writes a result. The rest of the register is that of the first source. */
  private boolean merge(Machine machine, Operation op, int size, long bits) {
    byte[] whole = vectors.read(machine, op.operand(op.count() - 2));
    if (whole == null) {
      return false;
    }
    Vectors.put(whole, 0, size, bits);
    return vectors.write(machine, op, whole);
  }

  private static double value(byte[] bytes, int size) {
    long bits = Vectors.get(bytes, 0, size);
    return size == SINGLE ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
  }

  private static long bits(double value, int size) {
    return size == SINGLE
        ? Float.floatToRawIntBits((float) value)
        : Double.doubleToRawLongBits(value);
  }
}
