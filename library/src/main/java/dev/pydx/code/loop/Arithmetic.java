package dev.pydx.code.loop;

import com.github.icedland.iced.x86.Mnemonic;
import dev.pydx.target.X64;
import java.math.BigInteger;

/** The integer instructions that compute. Flags that the manual leaves undefined become unknown. */
final class Arithmetic {
  private static final long RESULT_FLAGS = Flags.ZERO | Flags.SIGN | Flags.PARITY;

  private final Operands operands;

  Arithmetic(Operands operands) {
    this.operands = operands;
  }

  /** Runs an instruction, unless it is not one of these or its inputs leave nothing to know. */
  boolean run(Machine machine, Operation op) {
    switch (op.mnemonic) {
      case Mnemonic.ADD, Mnemonic.ADC, Mnemonic.SUB, Mnemonic.SBB, Mnemonic.CMP -> add(machine, op);
      case Mnemonic.AND, Mnemonic.TEST, Mnemonic.OR, Mnemonic.XOR -> logic(machine, op);
      case Mnemonic.INC, Mnemonic.DEC, Mnemonic.NEG, Mnemonic.NOT -> unary(machine, op);
      case Mnemonic.XADD, Mnemonic.CMPXCHG -> exchange(machine, op);
      case Mnemonic.SHL, Mnemonic.SHR, Mnemonic.SAR, Mnemonic.ROL, Mnemonic.ROR ->
          shift(machine, op);
      case Mnemonic.IMUL, Mnemonic.MUL -> multiply(machine, op);
      case Mnemonic.DIV, Mnemonic.IDIV -> {
        return divide(machine, op);
      }
      default -> {
        return BitOperations.run(operands, machine, op);
      }
    }
    return true;
  }

  private Word source(Machine machine, Operation op, int position) {
    return operands.read(machine, op.operand(position)).part(0, op.size());
  }

  private void add(Machine machine, Operation op) {
    Word left = source(machine, op, 0);
    Word right = source(machine, op, 1);
    boolean carries = op.mnemonic == Mnemonic.ADC || op.mnemonic == Mnemonic.SBB;
    Word carry = carries ? machine.get(Machine.FLAGS) : Word.ZERO;
    boolean subtracts = op.mnemonic != Mnemonic.ADD && op.mnemonic != Mnemonic.ADC;
    if ((carry.known() & Flags.CARRY) == 0) {
      left = Word.UNKNOWN;
    }
    Word result = sum(machine, op.size(), left, right, carry.bits() & Flags.CARRY, subtracts);
    if (op.mnemonic != Mnemonic.CMP) {
      boolean moves = op.operand(1).kind() == Operand.Kind.CONSTANT && result.isKnown();
      operands.write(
          machine, op.operand(0), moves ? left.plus(result.bits() - left.bits()) : result);
    } else if (operands.trace != null) {
      operands.trace.compared(left, right);
    }
  }

  private static Word sum(
      Machine machine, int size, Word left, Word right, long carry, boolean subtracts) {
    if (!left.isKnown() || !right.isKnown()) {
      machine.set(Machine.FLAGS, Word.UNKNOWN);
      return Word.UNKNOWN;
    }
    long a = left.bits();
    long b = right.bits();
    long result = subtracts ? a - b - carry : a + b + carry;
    long carried = subtracts ? (~a & b) | (~(a ^ b) & result) : (a & b) | ((a ^ b) & ~result);
    long overflowed = (subtracts ? a ^ b : ~(a ^ b)) & (a ^ result);
    long flags =
        Flags.of(result, size)
            | (Flags.negative(carried, size) ? Flags.CARRY : 0)
            | (Flags.negative(overflowed, size) ? Flags.OVERFLOW : 0);
    Flags.set(machine, flags, Flags.ALL);
    return Word.of(result & Word.mask(size));
  }

  private void logic(Machine machine, Operation op) {
    Word a = source(machine, op, 0);
    Word b = source(machine, op, 1);
    long both = a.known() & b.known();
    Operand first = op.operand(0);
    Operand second = op.operand(1);
    boolean itself =
        first.kind() == second.kind()
            && first.register() == second.register()
            && first.at() == second.at();
    Word result =
        switch (op.mnemonic) {
          case Mnemonic.XOR -> itself ? Word.ZERO : Word.partly(a.bits() ^ b.bits(), both);
          case Mnemonic.OR -> Word.partly(a.bits() | b.bits(), both | a.bits() | b.bits());
          default ->
              Word.partly(
                  a.bits() & b.bits(), both | (a.known() & ~a.bits()) | (b.known() & ~b.bits()));
        };
    Flags.set(machine, Flags.of(result.bits(), op.size()), result.isKnown() ? Flags.ALL : 0);
    if (op.mnemonic != Mnemonic.TEST) {
      operands.write(machine, first, result);
    } else if (itself && operands.trace != null) {
      operands.trace.compared(a, Word.ZERO);
    }
  }

  private void unary(Machine machine, Operation op) {
    Word value = source(machine, op, 0);
    Word before = machine.get(Machine.FLAGS);
    Word result =
        switch (op.mnemonic) {
          case Mnemonic.NOT -> Word.partly(~value.bits(), value.known());
          case Mnemonic.NEG -> sum(machine, op.size(), Word.ZERO, value, 0, true);
          default -> sum(machine, op.size(), value, Word.of(1), 0, op.mnemonic == Mnemonic.DEC);
        };
    if (op.mnemonic != Mnemonic.NEG) {
      Flags.update(machine, Flags.CARRY, before);
    }
    operands.write(machine, op.operand(0), result);
  }

  private void exchange(Machine machine, Operation op) {
    Word old = source(machine, op, 0);
    Word offered = source(machine, op, 1);
    if (op.mnemonic == Mnemonic.XADD) {
      operands.write(machine, op.operand(0), sum(machine, op.size(), old, offered, 0, false));
      operands.write(machine, op.operand(1), old);
      return;
    }
    Operand accumulator = Operand.general(X64.RAX, op.size());
    Word difference = sum(machine, op.size(), operands.read(machine, accumulator), old, 0, true);
    if (!difference.isKnown()) {
      throw new Lost();
    } else if (difference.bits() == 0) {
      operands.write(machine, op.operand(0), offered);
    } else {
      operands.write(machine, accumulator, old);
    }
  }

  private void shift(Machine machine, Operation op) {
    int size = op.size();
    int width = size * Byte.SIZE;
    Word value = source(machine, op, 0);
    Word amount = operands.read(machine, op.operand(1));
    int count = (int) amount.bits() & (Math.max(width, Integer.SIZE) - 1);
    if (!value.isKnown() || !amount.isKnown() || count >= width) {
      machine.set(Machine.FLAGS, Word.UNKNOWN);
      operands.write(machine, op.operand(0), Word.UNKNOWN);
      operands.vague = true;
      return;
    }
    long bits = op.mnemonic == Mnemonic.SAR ? value.signExtended(size).bits() : value.bits();
    long result =
        switch (op.mnemonic) {
          case Mnemonic.SHL -> bits << count;
          case Mnemonic.SHR -> bits >>> count;
          case Mnemonic.SAR -> bits >> count;
          case Mnemonic.ROL -> bits << count | bits >>> (width - count);
          default -> bits >>> count | bits << (width - count);
        };
    operands.write(machine, op.operand(0), Word.of(result));
    if (count > 0 && (op.mnemonic == Mnemonic.ROL || op.mnemonic == Mnemonic.ROR)) {
      Flags.update(machine, Flags.CARRY | Flags.OVERFLOW, Word.UNKNOWN);
    } else if (count > 0) {
      long carry = bits >> (op.mnemonic == Mnemonic.SHL ? width - count : count - 1) & 1;
      Flags.set(machine, Flags.of(result, size) | carry, RESULT_FLAGS | Flags.CARRY);
    }
  }

  private void multiply(Machine machine, Operation op) {
    int size = op.size();
    boolean signed = op.mnemonic == Mnemonic.IMUL;
    boolean widens = op.count() == 1;
    Word a = widens ? machine.get(X64.RAX).part(0, size) : source(machine, op, op.count() - 2);
    Word b = source(machine, op, op.count() - 1);
    Word low = Word.UNKNOWN;
    Word high = Word.UNKNOWN;
    machine.set(Machine.FLAGS, Word.UNKNOWN);
    if (a.isKnown() && b.isKnown()) {
      long x = signed ? a.signExtended(size).bits() : a.bits();
      long y = signed ? b.signExtended(size).bits() : b.bits();
      long top = signed ? Math.multiplyHigh(x, y) : Math.unsignedMultiplyHigh(x, y);
      low = Word.of(x * y);
      high = Word.of(size == Long.BYTES ? top : (x * y) >> (size * Byte.SIZE));
      boolean fits = high.bits() == (signed && Flags.negative(x * y, size) ? -1 : 0);
      Flags.set(machine, fits ? 0 : -1, Flags.CARRY | Flags.OVERFLOW);
    }
    if (!widens) {
      operands.write(machine, op.operand(0), low);
    } else if (size == 1) {
      operands.write(machine, Operand.general(X64.RAX, Short.BYTES), low);
    } else {
      operands.write(machine, Operand.general(X64.RAX, size), low);
      operands.write(machine, Operand.general(X64.RDX, size), high);
    }
  }

  private boolean divide(Machine machine, Operation op) {
    int size = op.size();
    boolean signed = op.mnemonic == Mnemonic.IDIV;
    Word divisor = source(machine, op, 0);
    Word low = machine.get(X64.RAX).part(0, size);
    Word high = machine.get(X64.RDX).part(0, size);
    if (size == 1 || !divisor.isKnown() || !low.isKnown() || !high.isKnown()) {
      return false;
    } else if (divisor.bits() == 0) {
      throw new Lost();
    }
    BigInteger[] result =
        number(high, size, signed)
            .shiftLeft(size * Byte.SIZE)
            .or(number(low, size, false))
            .divideAndRemainder(number(divisor, size, signed));
    if (result[0].bitLength() > size * Byte.SIZE - (signed ? 1 : 0)) {
      throw new Lost();
    }
    operands.write(machine, Operand.general(X64.RAX, size), Word.of(result[0].longValue()));
    operands.write(machine, Operand.general(X64.RDX, size), Word.of(result[1].longValue()));
    machine.set(Machine.FLAGS, Word.UNKNOWN);
    return true;
  }

  private static BigInteger number(Word word, int size, boolean signed) {
    BigInteger value = BigInteger.valueOf(signed ? word.signExtended(size).bits() : word.bits());
    return signed || value.signum() >= 0 ? value : value.add(BigInteger.ONE.shiftLeft(Long.SIZE));
  }
}
