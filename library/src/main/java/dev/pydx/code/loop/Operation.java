package dev.pydx.code.loop;

import com.github.icedland.iced.x86.Instruction;

/** A decoded instruction, in a form that is quick to run many times. */
final class Operation {
  final Instruction instruction;
  final long address;
  final long next;
  final int mnemonic;
  final int condition;

  /** Whether it uses a vector or mask register. */
  final boolean vector;

  private final Operand[] operands;

  /** Throws {@link Lost} for what cannot be simulated even as an unknown result. */
  Operation(Instruction instruction) {
    this.instruction = instruction;
    this.address = instruction.getIP();
    this.next = instruction.getNextIP();
    this.mnemonic = instruction.getMnemonic();
    this.condition = instruction.getConditionCode();
    this.operands = new Operand[instruction.getOpCount()];
    boolean anyVector = false;
    for (int i = 0; i < operands.length; i++) {
      Operand operand = Operand.of(instruction, i);
      if (operand.kind() == Operand.Kind.UNSUPPORTED) {
        throw new Lost();
      }
      anyVector |=
          operand.kind() == Operand.Kind.VECTOR || operand.register() >= Machine.FIRST_MASK;
      operands[i] = operand;
    }
    this.vector = anyVector;
  }

  int count() {
    return operands.length;
  }

  Operand operand(int position) {
    return operands[position];
  }

  /** The size of its first operand. */
  int size() {
    return operands[0].size();
  }
}
