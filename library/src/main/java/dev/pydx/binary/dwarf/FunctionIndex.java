package dev.pydx.binary.dwarf;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The functions of one unit, by address. */
final class FunctionIndex {
  private final Unit unit;
  private final RangeIndex index = new RangeIndex();
  private final Map<Long, InlineTree> trees = new HashMap<>();
  private boolean outerRead;
  private boolean allRead;

  FunctionIndex(Unit unit) {
    this.unit = unit;
  }

  /**
   * Nearly every function is an entry of the unit or of a namespace. Only on a miss are the bodies
   * of types and functions searched, for lambdas and nested functions.
   */
  @Nullable InlineTree find(long address) {
    if (!outerRead) {
      outerRead = true;
      read(false);
    }
    long offset = index.find(address);
    if (offset == RangeIndex.NONE && !allRead) {
      allRead = true;
      read(true);
      offset = index.find(address);
    }
    if (offset == RangeIndex.NONE) {
      return null;
    }
    InlineTree tree = trees.get(offset);
    if (tree == null) {
      tree = new InlineTree(unit, offset);
      trees.put(offset, tree);
    }
    return tree;
  }

  private void read(boolean everywhere) {
    CodeRanges ranges = new CodeRanges(index);
    Entry entry = unit.firstEntry();
    while (!entry.atEnd()) {
      int tag = entry.tag();
      if (tag == Tag.SUBPROGRAM) {
        ranges.add(entry, entry.offset());
      }
      if (everywhere || tag == Tag.NAMESPACE || tag == Tag.MODULE) {
        entry.next();
      } else {
        entry.nextSibling();
      }
    }
  }
}
