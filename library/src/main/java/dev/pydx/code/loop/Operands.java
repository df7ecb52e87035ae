package dev.pydx.code.loop;

import dev.pydx.target.X64;
import org.jspecify.annotations.Nullable;

/** Reads and writes the operands of instructions, and notes what goes by. */
final class Operands {
  private final Word threadPointer;

  /** Hears of each use of memory while it is set. */
  @Nullable Trace trace;

  /** The latest load of a pointer. */
  @Nullable Link link;

  /** Whether something that is not known has been read or computed. */
  boolean vague;

  Operands(Word threadPointer) {
    this.threadPointer = threadPointer;
  }

  Word address(Machine machine, Operand operand) {
    Word address = operand.register() < 0 ? Word.ZERO : machine.get(operand.register());
    if (operand.index() >= 0) {
      Word index = machine.get(operand.index());
      address = sum(address, index, operand.scale());
    }
    if (operand.kind() == Operand.Kind.THREAD_LOCAL) {
      address = sum(address, threadPointer, 1);
    }
    return address.plus(operand.constant());
  }

  private static Word sum(Word base, Word index, int scale) {
    return base.isKnown() && index.isKnown()
        ? Word.of(base.bits() + index.bits() * scale)
        : Word.UNKNOWN;
  }

  /** The value of an operand of at most 8 bytes, with zeros above it. */
  Word read(Machine machine, Operand operand) {
    if (operand.kind() == Operand.Kind.REGISTER) {
      return machine.get(operand.register()).part(operand.at(), operand.size());
    } else if (operand.kind() == Operand.Kind.CONSTANT) {
      return Word.of(operand.constant());
    }
    Word address = address(machine, operand);
    Word value = load(machine, operand, address, operand.size());
    if (operand.size() == Long.BYTES && value.isKnown() && value.link() == null) {
      link = Link.after(address.link(), address.bits(), value.bits());
      return new Word(value.bits(), value.known(), link);
    }
    return value;
  }

  /** Reads a part of a memory operand. */
  Word load(Machine machine, Operand operand, Word address, int size) {
    if (!address.isKnown()) {
      return Word.UNKNOWN.part(0, size);
    }
    if (trace != null && operand.kind() == Operand.Kind.MEMORY) {
      trace.read(address);
    }
    Word value = machine.load(address.bits(), size);
    vague |= !value.isKnown();
    return value;
  }

  void write(Machine machine, Operand operand, Word value) {
    int size = operand.size();
    if (operand.isMemory()) {
      store(machine, address(machine, operand), size, value);
    } else if (size >= Integer.BYTES) {
      machine.set(operand.register(), value.part(0, size));
    } else {
      Word old = machine.get(operand.register());
      machine.set(operand.register(), old.withPart(operand.at(), size, value));
    }
  }

  /** A store to an unknown address is taken to fill some buffer, and to steer nothing. */
  void store(Machine machine, Word address, int size, Word value) {
    if (address.isKnown()) {
      machine.store(address.bits(), size, value);
      if (trace != null) {
        trace.wrote(address.bits());
      }
    }
  }

  void push(Machine machine, Word value) {
    Word top = Word.of(machine.sp() - Long.BYTES);
    machine.set(X64.RSP, top);
    store(machine, top, Long.BYTES, value);
  }

  Word pop(Machine machine) {
    long top = machine.sp();
    machine.set(X64.RSP, Word.of(top + Long.BYTES));
    return machine.load(top, Long.BYTES);
  }
}
