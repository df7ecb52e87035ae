package dev.pydx.target;

import java.util.Arrays;
import java.util.OptionalLong;

/** General registers, indexed by their DWARF numbers. Any but the pc and sp may be unknown. */
public final class Registers {
  private final Architecture architecture;
  private final long[] values;
  private final long known;

  private Registers(Architecture architecture, long[] values, long known) {
    this.architecture = architecture;
    this.values = values;
    this.known = known;
  }

  /** Takes a copy of {@code values}; bit n of {@code known} says that register n is known. */
  public static Registers of(Architecture architecture, long[] values, long known) {
    return new Registers(architecture, Arrays.copyOf(values, architecture.registerCount()), known);
  }

  /** Registers of which only the program counter and the stack pointer are known. */
  public static Registers of(Architecture architecture, long pc, long sp) {
    return of(architecture, new long[0], 0)
        .with(architecture.programCounter(), pc)
        .with(architecture.stackPointer(), sp);
  }

  public Registers with(int number, long value) {
    long[] changed = values.clone();
    changed[number] = value;
    return new Registers(architecture, changed, known | 1L << number);
  }

  public OptionalLong get(int number) {
    boolean has = number >= 0 && number < values.length && (known & 1L << number) != 0;
    return has ? OptionalLong.of(values[number]) : OptionalLong.empty();
  }

  /** Bit n says that register n is known. */
  public long known() {
    return known;
  }

  public long pc() {
    return values[architecture.programCounter()];
  }

  public long sp() {
    return values[architecture.stackPointer()];
  }

  public Architecture architecture() {
    return architecture;
  }
}
