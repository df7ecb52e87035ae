package dev.pydx.code.loop;

import com.github.icedland.iced.x86.Mnemonic;

/** The instructions that search and mask bits, with which the C library's string functions end. */
final class BitOperations {
  private BitOperations() {}

  /** Runs an instruction, unless it is not one of these or its inputs are not known. */
  static boolean run(Operands operands, Machine machine, Operation op) {
    return switch (op.mnemonic) {
      case Mnemonic.BT, Mnemonic.BSF, Mnemonic.TZCNT, Mnemonic.BZHI -> known(operands, machine, op);
      case Mnemonic.SHLX, Mnemonic.SHRX, Mnemonic.SARX -> known(operands, machine, op);
      default -> false;
    };
  }

  private static boolean known(Operands operands, Machine machine, Operation op) {
    int size = op.size();
    int width = size * Byte.SIZE;
    Word last = operands.read(machine, op.operand(op.count() - 1));
    boolean scans = op.mnemonic == Mnemonic.BSF || op.mnemonic == Mnemonic.TZCNT;
    Word value = scans ? last : operands.read(machine, op.operand(op.count() - 2));
    if (!value.isKnown() || !last.isKnown() || op.operand(0).isMemory()) {
      return false;
    }
    long bits = value.bits();
    int count = (int) last.bits() & (width - 1);
    long result;
    switch (op.mnemonic) {
      case Mnemonic.BT -> {
        Flags.update(machine, ~Flags.ZERO, Word.partly(bits >>> count, Flags.CARRY));
        return true;
      }
      case Mnemonic.BSF -> {
        Flags.set(machine, Flags.of(bits, size), Flags.ZERO);
        if (bits == 0) {
          return true;
        }
        result = Long.numberOfTrailingZeros(bits);
      }
      case Mnemonic.TZCNT -> {
        result = Math.min(Long.numberOfTrailingZeros(bits), width);
        long carry = bits == 0 ? Flags.CARRY : 0;
        Flags.set(machine, Flags.of(result, size) | carry, Flags.ZERO | Flags.CARRY);
      }
      case Mnemonic.BZHI -> {
        boolean all = (last.bits() & 0xff) >= width;
        result = all ? bits : bits & ((1L << count) - 1);
        Flags.set(
            machine, Flags.of(result, size) | (all ? Flags.CARRY : 0), Flags.ALL & ~Flags.PARITY);
      }
      case Mnemonic.SHLX -> result = bits << count;
      case Mnemonic.SHRX -> result = bits >>> count;
      default -> result = value.signExtended(size).bits() >> count;
    }
    operands.write(machine, op.operand(0), Word.of(result));
    return true;
  }
}
