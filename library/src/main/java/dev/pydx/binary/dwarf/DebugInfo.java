package dev.pydx.binary.dwarf;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.FormatException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Maps the addresses of one binary to functions, inlined calls and lines. */
public final class DebugInfo {
  /** Where the sections come from. */
  public interface Source {
    /** The contents of {@code .debug_NAME}, or nothing. It is asked many times. */
    Bytes get(String name);

    /** The file that holds what several binaries share, as dwz makes it. */
    Optional<Source> supplement();
  }

  /**
   * A function and the place in it.
   *
   * @param function mangled if the compiler recorded it so, and otherwise with its scopes
   * @param line 0 if unknown
   */
  public record Place(Optional<String> function, Optional<String> file, int line) {}

  private static final int MAX_INLINE_DEPTH = 1000;

  private final Units units;
  private final UnitIndex unitIndex;
  private final Map<Unit, FunctionIndex> functions = new HashMap<>();
  private final Map<Unit, LineProgram> programs = new HashMap<>();
  private boolean damaged;

  public DebugInfo(Source source) {
    this.units = new Units(source);
    this.unitIndex = new UnitIndex(units);
  }

  /**
   * The inlined calls at a link-time address, innermost first, and last the function that holds
   * them. It is empty if nothing describes the address, or if what does is damaged.
   */
  public List<Place> locate(long address) {
    try {
      long offset = unitIndex.find(address);
      return offset == RangeIndex.NONE ? List.of() : locate(units.at(offset), address);
    } catch (FormatException e) {
      damaged = true;
      return List.of();
    }
  }

  /** Whether an answer so far was cut short by damage. */
  public boolean damaged() {
    return damaged || unitIndex.damaged();
  }

  private List<Place> locate(Unit unit, long address) {
    LineProgram program = program(unit);
    Optional<String> file = Optional.empty();
    int line = 0;
    if (program != null) {
      LineRows rows = program.rowsFor(address);
      int row = rows.find(address);
      if (row != LineRows.NONE) {
        file = program.files().path(rows.file(row));
        line = rows.line(row);
      }
    }
    InlineTree tree = functions(unit).find(address);
    if (tree == null) {
      return List.of(new Place(Optional.empty(), file, Math.max(line, 0)));
    }
    List<Place> places = new ArrayList<>();
    for (InlineTree.Call call = tree.find(address); call != null; call = call.caller()) {
      if (places.size() == MAX_INLINE_DEPTH) {
        throw new FormatException("inlined calls nest too deeply");
      }
      String name = FunctionNames.of(new Entry(unit, call.offset()));
      places.add(new Place(Optional.ofNullable(name), file, Math.max(line, 0)));
      file = program == null ? Optional.empty() : program.files().path(call.file());
      line = call.line();
    }
    return places;
  }

  private @Nullable LineProgram program(Unit unit) {
    LineProgram program = programs.get(unit);
    if (program == null && unit.root().has(Attribute.STMT_LIST)) {
      program = new LineProgram(unit, unit.root().number(Attribute.STMT_LIST));
      programs.put(unit, program);
    }
    return program;
  }

  private FunctionIndex functions(Unit unit) {
    FunctionIndex index = functions.get(unit);
    if (index == null) {
      index = new FunctionIndex(unit);
      functions.put(unit, index);
    }
    return index;
  }
}
