package dev.pydx.target;

import dev.pydx.binary.Bytes;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalLong;

/** General registers, indexed by their DWARF numbers. Any but the pc and sp may be unknown. */
public final class Registers {
  private final Architecture architecture;
  private final long[] values;
  private final long known;
  private final OptionalLong flags;
  private final Optional<Bytes> vectors;

  private Registers(Architecture architecture, long[] values, long known) {
    this(architecture, values, known, OptionalLong.empty(), Optional.empty());
  }

  private Registers(
      Architecture architecture,
      long[] values,
      long known,
      OptionalLong flags,
      Optional<Bytes> vectors) {
    this.flags = flags;
    this.vectors = vectors;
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

  public Registers withFlags(long value) {
    return new Registers(architecture, values, known, OptionalLong.of(value), vectors);
  }

  public Registers withVectors(Bytes saved) {
    return new Registers(architecture, values, known, flags, Optional.of(saved));
  }

  /** The status flags, which only the registers that the kernel gave for a thread have. */
  public OptionalLong flags() {
    return flags;
  }

  /** The vector registers as the CPU saves them, for a live thread that was caught running. */
  public Optional<Bytes> vectors() {
    return vectors;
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
