package dev.pydx.binary.dwarf;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.Cursor;
import dev.pydx.binary.FormatException;

/**
 * Evaluates the DWARF expressions that call frame information may hold (DWARF 5, section 2.5). One
 * that is damaged, or does not end, throws {@link FormatException}.
 */
public final class Expression {
  /** The state that an expression reads. A method throws if it has no answer. */
  public interface Machine {
    long register(int number);

    /** The unsigned number of {@code size} bytes, from 1 to 8, at an address. */
    long load(long address, int size);
  }

  private static final int DEREF = 0x06;
  private static final int CONST1U = 0x08;
  private static final int CONST1S = 0x09;
  private static final int CONST2U = 0x0a;
  private static final int CONST2S = 0x0b;
  private static final int CONST4U = 0x0c;
  private static final int CONST4S = 0x0d;
  private static final int CONST8U = 0x0e;
  private static final int CONST8S = 0x0f;
  private static final int CONSTU = 0x10;
  private static final int CONSTS = 0x11;
  private static final int DUP = 0x12;
  private static final int DROP = 0x13;
  private static final int OVER = 0x14;
  private static final int PICK = 0x15;
  private static final int SWAP = 0x16;
  private static final int ROT = 0x17;
  private static final int ABS = 0x19;
  private static final int AND = 0x1a;
  private static final int DIV = 0x1b;
  private static final int MINUS = 0x1c;
  private static final int MOD = 0x1d;
  private static final int MUL = 0x1e;
  private static final int NEG = 0x1f;
  private static final int NOT = 0x20;
  private static final int OR = 0x21;
  private static final int PLUS = 0x22;
  private static final int PLUS_UCONST = 0x23;
  private static final int SHL = 0x24;
  private static final int SHR = 0x25;
  private static final int SHRA = 0x26;
  private static final int XOR = 0x27;
  private static final int BRA = 0x28;
  private static final int EQ = 0x29;
  private static final int GE = 0x2a;
  private static final int GT = 0x2b;
  private static final int LE = 0x2c;
  private static final int LT = 0x2d;
  private static final int NE = 0x2e;
  private static final int SKIP = 0x2f;
  private static final int LIT0 = 0x30;
  private static final int LIT31 = 0x4f;
  private static final int BREG0 = 0x70;
  private static final int BREG31 = 0x8f;
  private static final int BREGX = 0x92;
  private static final int DEREF_SIZE = 0x94;
  private static final int NOP = 0x96;

  private static final int MAX_DEPTH = 64;
  private static final int MAX_STEPS = 1000;

  private final Cursor in;
  private final Machine machine;
  private final long[] stack = new long[MAX_DEPTH];
  private int depth;

  private Expression(Bytes code, Machine machine) {
    this.in = new Cursor(code, 0);
    this.machine = machine;
  }

  /** The value on top of the stack after running {@code code} on a stack of {@code initial}. */
  public static long evaluate(Bytes code, Machine machine, long... initial) {
    Expression expression = new Expression(code, machine);
    for (long value : initial) {
      expression.push(value);
    }
    for (int steps = 0; expression.in.hasRemaining(); steps++) {
      if (steps == MAX_STEPS) {
        throw new FormatException("an expression does not end");
      }
      expression.step();
    }
    return expression.pop();
  }

  private void step() {
    int opcode = in.u8();
    switch (opcode) {
      case NOP -> {}
      case DROP -> pop();
      case SWAP -> sinkTop(1);
      case ROT -> sinkTop(2);
      case SKIP -> branch(true);
      case BRA -> branch(pop() != 0);
      default -> push(value(opcode));
    }
  }

  private long value(int opcode) {
    if (opcode >= LIT0 && opcode <= LIT31) {
      return (long) opcode - LIT0;
    }
    if (opcode >= BREG0 && opcode <= BREG31) {
      return machine.register(opcode - BREG0) + in.sleb();
    }
    return switch (opcode) {
      case CONST1U -> in.u8();
      case CONST1S -> (byte) in.u8();
      case CONST2U -> in.u16();
      case CONST2S -> (short) in.u16();
      case CONST4U -> in.u32();
      case CONST4S -> in.i32();
      case CONST8U, CONST8S -> in.i64();
      case CONSTU -> in.uleb();
      case CONSTS -> in.sleb();
      case BREGX -> machine.register((int) in.uleb()) + in.sleb();
      case DEREF -> load(Long.BYTES);
      case DEREF_SIZE -> load(in.u8());
      case DUP -> peek(0);
      case OVER -> peek(1);
      case PICK -> peek(in.u8());
      case ABS -> Math.abs(pop());
      case NEG -> -pop();
      case NOT -> ~pop();
      case PLUS_UCONST -> pop() + in.uleb();
      default -> {
        long right = pop();
        yield combine(opcode, pop(), right);
      }
    };
  }

  private static long combine(int opcode, long left, long right) {
    if ((opcode == DIV || opcode == MOD) && right == 0) {
      throw new FormatException("an expression divides by zero");
    }
    boolean shiftsAllOut = right < 0 || right >= Long.SIZE;
    return switch (opcode) {
      case AND -> left & right;
      case OR -> left | right;
      case XOR -> left ^ right;
      case PLUS -> left + right;
      case MINUS -> left - right;
      case MUL -> left * right;
      case DIV -> left / right;
      case MOD -> Long.remainderUnsigned(left, right);
      case SHL -> shiftsAllOut ? 0 : left << right;
      case SHR -> shiftsAllOut ? 0 : left >>> right;
      case SHRA -> left >> (shiftsAllOut ? Long.SIZE - 1 : right);
      case EQ -> left == right ? 1 : 0;
      case NE -> left != right ? 1 : 0;
      case GE -> left >= right ? 1 : 0;
      case GT -> left > right ? 1 : 0;
      case LE -> left <= right ? 1 : 0;
      case LT -> left < right ? 1 : 0;
      default -> throw new FormatException("unsupported expression operation " + opcode);
    };
  }

  private long load(int size) {
    if (size < 1 || size > Long.BYTES) {
      throw new FormatException("an expression loads " + size + " bytes");
    }
    return machine.load(pop(), size);
  }

  private void branch(boolean taken) {
    short distance = (short) in.u16();
    if (taken && distance >= 0) {
      in.skip(distance);
    } else if (taken) {
      in.seek(in.position() + distance);
    }
  }

  /** Moves the top of the stack beneath the {@code count} entries that follow it. */
  private void sinkTop(int count) {
    require(count + 1);
    long top = stack[depth - 1];
    System.arraycopy(stack, depth - 1 - count, stack, depth - count, count);
    stack[depth - 1 - count] = top;
  }

  private long peek(int index) {
    require(index + 1);
    return stack[depth - 1 - index];
  }

  private long pop() {
    require(1);
    return stack[--depth];
  }

  private void push(long value) {
    if (depth == MAX_DEPTH) {
      throw new FormatException("an expression overflows its stack");
    }
    stack[depth++] = value;
  }

  private void require(int entries) {
    if (depth < entries) {
      throw new FormatException("an expression underflows its stack");
    }
  }
}
