package dev.pydx.code.loop;

import dev.pydx.target.Registers;
import dev.pydx.target.X64;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** The state of a simulated thread: its registers, and the memory that it has written. */
final class Machine {
  /** The general registers have their DWARF numbers. The flags and AVX-512's masks follow. */
  static final int FLAGS = 16;

  static final int FIRST_MASK = FLAGS + 1;

  private final Surroundings surroundings;
  private final Word[] registers;

  /** Each is replaced and never changed, and is null if unknown. */
  private final byte[] @Nullable [] vectors;

  /** By aligned address. */
  private final Map<Long, Word> written;

  long pc;

  Machine(Surroundings surroundings, Registers start) {
    this.surroundings = surroundings;
    this.registers = new Word[FIRST_MASK + SavedVectors.MASKS];
    this.vectors = new byte[SavedVectors.COUNT][];
    this.written = new HashMap<>();
    this.pc = start.pc();
    Arrays.fill(registers, Word.UNKNOWN);
    for (int i = 0; i <= FLAGS; i++) {
      OptionalLong value = i == FLAGS ? start.flags() : start.get(i);
      registers[i] = value.isPresent() ? Word.of(value.getAsLong()) : Word.UNKNOWN;
    }
    start.vectors().map(SavedVectors::new).ifPresent(saved -> saved.restore(this));
  }

  Machine(Machine other) {
    this.surroundings = other.surroundings;
    this.registers = other.registers.clone();
    this.vectors = other.vectors.clone();
    this.written = new HashMap<>(other.written);
    this.pc = other.pc;
  }

  Word get(int register) {
    return registers[register];
  }

  void set(int register, Word value) {
    registers[register] = value;
  }

  byte @Nullable [] vector(int number) {
    return vectors[number];
  }

  void setVector(int number, byte @Nullable [] value) {
    vectors[number] = value;
  }

  long sp() {
    if (!registers[X64.RSP].isKnown()) {
      throw new Lost();
    }
    return registers[X64.RSP].bits();
  }

  int writtenWords() {
    return written.size();
  }

  Word load(long address, int size) {
    int at = (int) address & (Long.BYTES - 1);
    int first = Math.min(size, Long.BYTES - at);
    Word low = word(address - at).part(at, first);
    return first == size ? low : low.withPart(first, size - first, word(address + first));
  }

  void store(long address, int size, Word value) {
    int at = (int) address & (Long.BYTES - 1);
    int first = Math.min(size, Long.BYTES - at);
    if (surroundings.access(address) != Surroundings.Access.PROCESS) {
      throw new Lost();
    }
    written.put(
        address - at, first == Long.BYTES ? value : word(address - at).withPart(at, first, value));
    if (first < size) {
      store(address + first, size - first, value.part(first, size - first));
    }
  }

  private Word word(long address) {
    Word word = written.isEmpty() ? null : written.get(address);
    return word != null ? word : surroundings.word(address);
  }

  /** Whether this allows every state that the other does. */
  boolean covers(Machine other) {
    if (pc != other.pc) {
      return false;
    }
    for (int i = 0; i < registers.length; i++) {
      if (!registers[i].covers(other.registers[i])) {
        return false;
      }
    }
    for (int i = 0; i < vectors.length; i++) {
      if (vectors[i] != null && !Arrays.equals(vectors[i], other.vectors[i])) {
        return false;
      }
    }
    return coversAt(other, other.written) && coversAt(other, written);
  }

  private boolean coversAt(Machine other, Map<Long, Word> words) {
    for (long address : words.keySet()) {
      if (!word(address).covers(other.word(address))) {
        return false;
      }
    }
    return true;
  }

  /** Forgets all in which this differs from another state. */
  void join(Machine other) {
    combine(other, Word::either);
  }

  /** As {@link #join}, but keeps its place in a list. */
  void joinExceptCursors(Machine other) {
    combine(other, (own, theirs) -> Link.isCursor(own) ? own : own.either(theirs));
  }

  private void combine(Machine other, BinaryOperator<Word> combination) {
    for (int i = 0; i < registers.length; i++) {
      registers[i] = combination.apply(registers[i], other.registers[i]);
    }
    for (int i = 0; i < vectors.length; i++) {
      vectors[i] = Arrays.equals(vectors[i], other.vectors[i]) ? vectors[i] : null;
    }
    for (long address : other.written.keySet()) {
      written.computeIfAbsent(address, surroundings::word);
    }
    written.replaceAll((address, own) -> combination.apply(own, other.word(address)));
  }
}
