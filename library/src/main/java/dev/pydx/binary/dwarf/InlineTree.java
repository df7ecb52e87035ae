package dev.pydx.binary.dwarf;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One function's code and the calls that were inlined into it (DWARF 5, section 3.3.8). */
final class InlineTree {
  /**
   * The function, or a call inlined into {@code caller} at the given file and line.
   *
   * @param offset that of its entry
   */
  record Call(long offset, long file, int line, @Nullable Call caller) {}

  private final List<Call> calls = new ArrayList<>();
  private final RangeIndex index = new RangeIndex();

  InlineTree(Unit unit, long offset) {
    calls.add(new Call(offset, 0, 0, null));
    Entry entry = new Entry(unit, offset);
    if (entry.hasChildren()) {
      entry.next();
      readChildren(entry);
    }
  }

  private void readChildren(Entry entry) {
    CodeRanges ranges = new CodeRanges(index);
    Deque<Call> open = new ArrayDeque<>(calls);
    while (!open.isEmpty()) {
      Call owner = open.getFirst();
      switch (entry.tag()) {
        case Tag.END -> open.pop();
        case Tag.INLINED_SUBROUTINE -> {
          int line = (int) entry.number(Attribute.CALL_LINE);
          long file = entry.has(Attribute.CALL_FILE) ? entry.number(Attribute.CALL_FILE) : -1;
          owner = new Call(entry.offset(), file, line, owner);
          ranges.add(entry, calls.size());
          calls.add(owner);
        }
        case Tag.LEXICAL_BLOCK, Tag.TRY_BLOCK, Tag.CATCH_BLOCK -> {}
        default -> {
          entry.nextSibling();
          continue;
        }
      }
      if (entry.hasChildren()) {
        open.push(owner);
      }
      entry.next();
    }
  }

  /** The innermost call at an address. An entry comes after those that it is nested in. */
  Call find(long address) {
    return calls.get((int) Math.max(0, index.highest(address)));
  }
}
