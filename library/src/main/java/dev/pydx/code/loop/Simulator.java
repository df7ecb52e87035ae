package dev.pydx.code.loop;

import com.github.icedland.iced.x86.ConditionCode;
import com.github.icedland.iced.x86.FlowControl;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.info.InstructionInfo;
import com.github.icedland.iced.x86.info.InstructionInfoFactory;
import com.github.icedland.iced.x86.info.UsedRegister;
import dev.pydx.code.Iced;
import dev.pydx.target.Memory;
import dev.pydx.target.X64;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Runs one instruction at a time on a {@link Machine}. */
final class Simulator {
  private static final int LONGEST_INSTRUCTION = 15;
  private static final int DECODED = 1 << 14;

  private final Memory code;
  private final LongPredicate outside;
  private final Operands operands;
  private final Arithmetic arithmetic;
  private final Vectors vectors;
  private final Scalars scalars;
  private final InstructionInfoFactory effects = new InstructionInfoFactory();
  private final @Nullable Operation[] decoded = new Operation[DECODED];

  /** Reaching an address that is {@code outside} ends the simulation. */
  Simulator(Memory code, LongPredicate outside, Operands operands) {
    this.code = code;
    this.outside = outside;
    this.operands = operands;
    this.arithmetic = new Arithmetic(operands);
    this.vectors = new Vectors(operands);
    this.scalars = new Scalars(vectors);
  }

  /**
   * Runs the next instruction.
   *
   * @return after a branch that may go either way, a second machine that has taken it
   * @throws Lost at a system call, a fault, or a jump to an unknown address
   */
  @Nullable Machine step(Machine machine) {
    Operation op = decode(machine.pc);
    operands.link = null;
    if (operands.trace != null) {
      operands.trace.runs(op, machine.sp());
    }
    machine.pc = op.next;
    if (op.vector) {
      if (!vectors.run(machine, op) && !scalars.run(machine, op)) {
        blur(machine, op);
      }
    } else if (op.condition != ConditionCode.NONE) {
      return conditional(machine, op);
    } else if (!transfer(machine, op) && !arithmetic.run(machine, op)) {
      blur(machine, op);
    }
    return null;
  }

  private Operation decode(long address) {
    int slot = (int) address & (DECODED - 1);
    Operation op = decoded[slot];
    if (op == null || op.address != address) {
      Instruction instruction =
          Iced.decoder(code.readUpTo(address, LONGEST_INSTRUCTION), address).decode();
      if (instruction.isInvalid() || outside.test(address)) {
        throw new Lost();
      }
      op = new Operation(instruction);
      decoded[slot] = op;
    }
    return op;
  }

  private @Nullable Machine conditional(Machine machine, Operation op) {
    Word holds = Flags.test(machine, op.condition);
    Operand first = op.operand(0);
    if (op.instruction.isJccShortOrNear()) {
      if (!holds.isKnown()) {
        Machine taken = new Machine(machine);
        taken.pc = first.constant();
        return taken;
      }
      machine.pc = holds.bits() != 0 ? first.constant() : op.next;
      if (operands.trace != null) {
        operands.trace.branched(holds.bits() != 0);
      }
    } else if (op.count() == 2) {
      Word old = operands.read(machine, first);
      Word offered = operands.read(machine, op.operand(1));
      operands.write(
          machine,
          first,
          holds.isKnown() ? holds.bits() != 0 ? offered : old : old.either(offered));
    } else if (op.count() == 1 && first.kind() != Operand.Kind.CONSTANT) {
      operands.write(machine, first, holds);
    } else {
      throw new Lost();
    }
    return null;
  }

  /** Runs an instruction if it only moves data or control. */
  private boolean transfer(Machine machine, Operation op) {
    switch (op.mnemonic) {
      case Mnemonic.NOP, Mnemonic.ENDBR64, Mnemonic.PAUSE -> {}
      case Mnemonic.MFENCE, Mnemonic.LFENCE, Mnemonic.SFENCE, Mnemonic.PREFETCHT0 -> {}
      case Mnemonic.MOV, Mnemonic.MOVZX ->
          operands.write(machine, op.operand(0), second(machine, op));
      case Mnemonic.MOVSX, Mnemonic.MOVSXD ->
          operands.write(
              machine, op.operand(0), second(machine, op).signExtended(op.operand(1).size()));
      case Mnemonic.LEA ->
          operands.write(machine, op.operand(0), operands.address(machine, op.operand(1)));
      case Mnemonic.XCHG -> {
        Word first = operands.read(machine, op.operand(0));
        operands.write(machine, op.operand(0), second(machine, op));
        operands.write(machine, op.operand(1), first);
      }
      case Mnemonic.CDQE -> machine.set(X64.RAX, machine.get(X64.RAX).signExtended(Integer.BYTES));
      case Mnemonic.CWDE ->
          machine.set(
              X64.RAX, machine.get(X64.RAX).signExtended(Short.BYTES).part(0, Integer.BYTES));
      case Mnemonic.CDQ -> spreadSign(machine, Integer.BYTES);
      case Mnemonic.CQO -> spreadSign(machine, Long.BYTES);
      case Mnemonic.VZEROUPPER -> Vectors.zeroUpperHalves(machine);
      case Mnemonic.PUSH -> operands.push(machine, operands.read(machine, op.operand(0)));
      case Mnemonic.POP -> operands.write(machine, op.operand(0), operands.pop(machine));
      case Mnemonic.LEAVE -> {
        machine.set(X64.RSP, machine.get(X64.RBP));
        machine.set(X64.RBP, operands.pop(machine));
      }
      case Mnemonic.JMP -> jump(machine, destination(machine, op));
      case Mnemonic.CALL -> {
        jump(machine, destination(machine, op));
        operands.push(machine, Word.of(op.next));
      }
      case Mnemonic.RET -> jump(machine, op.count() == 0 ? operands.pop(machine) : Word.UNKNOWN);
      default -> {
        return false;
      }
    }
    return true;
  }

  private Word second(Machine machine, Operation op) {
    return operands.read(machine, op.operand(1));
  }

  private static void spreadSign(Machine machine, int size) {
    Word value = machine.get(X64.RAX).signExtended(size);
    int sign = Long.SIZE - 1;
    machine.set(X64.RDX, Word.partly(value.bits() >> sign, value.known() >> sign).part(0, size));
  }

  /**
   * The slot of an import is writable, but is nothing that a loop waits on, so it goes untraced.
   */
  private Word destination(Machine machine, Operation op) {
    return op.instruction.isIPRelativeMemoryOperand()
        ? machine.load(op.operand(0).constant(), Long.BYTES)
        : operands.read(machine, op.operand(0));
  }

  private static void jump(Machine machine, Word destination) {
    if (!destination.isKnown()) {
      throw new Lost();
    }
    machine.pc = destination.bits();
  }

  /** Makes all that an instruction writes unknown. */
  private void blur(Machine machine, Operation op) {
    Instruction instruction = op.instruction;
    if (instruction.getFlowControl() != FlowControl.NEXT
        || instruction.isStackInstruction()
        || instruction.isSaveRestoreInstruction()) {
      throw new Lost();
    }
    operands.vague = true;
    InstructionInfo info = effects.getInfo(instruction);
    for (int i = 0; i < op.count(); i++) {
      Operand operand = op.operand(i);
      if (operand.isMemory() && Iced.writes(info.getOpAccess(i))) {
        Word address = operands.address(machine, operand);
        for (int at = 0; at < operand.size(); at += Long.BYTES) {
          int size = Math.min(Long.BYTES, operand.size() - at);
          operands.store(machine, address.plus(at), size, Word.UNKNOWN);
        }
      }
    }
    for (UsedRegister used : info.getUsedRegisters()) {
      Operand register = Operand.register(used.getRegister());
      if (Iced.writes(used.getAccess()) && register.kind() == Operand.Kind.VECTOR) {
        machine.setVector(register.register(), null);
      } else if (Iced.writes(used.getAccess()) && register.kind() == Operand.Kind.REGISTER) {
        machine.set(register.register(), Word.UNKNOWN);
      }
    }
    if (instruction.getRflagsModified() != 0) {
      machine.set(Machine.FLAGS, Word.UNKNOWN);
    }
  }
}
