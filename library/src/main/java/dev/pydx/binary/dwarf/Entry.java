package dev.pydx.binary.dwarf;

import dev.pydx.binary.Cursor;
import dev.pydx.binary.FormatException;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over a unit's debugging information entries. It holds one entry at a time, so that
 * walking a unit allocates nothing.
 */
final class Entry {
  private final Unit unit;
  private final Cursor in;
  private final long[] values = new long[Attribute.COUNT];
  private final int[] forms = new int[Attribute.COUNT];
  private int present;
  private long offset;
  private int tag;
  private boolean hasChildren;

  /** Reads the entry at an offset in the section. */
  Entry(Unit unit, long offset) {
    this.unit = unit;
    this.in = new Cursor(unit.bytes(), offset);
    next();
  }

  /** Moves to the first child, or else to whatever follows. */
  void next() {
    offset = in.position();
    present = 0;
    long code = in.hasRemaining() ? in.uleb() : 0;
    if (code == 0) {
      tag = Tag.END;
      hasChildren = false;
      return;
    }
    Abbreviations.Shape shape = unit.abbreviations().get(code);
    Form encoding = unit.form();
    tag = shape.tag;
    hasChildren = shape.hasChildren;
    for (int i = 0; i < shape.forms.length; i++) {
      int form = shape.forms[i] == Form.INDIRECT ? (int) in.uleb() : shape.forms[i];
      int slot = shape.slots[i];
      values[slot] = form == Form.IMPLICIT_CONST ? shape.constants[i] : encoding.read(form, in);
      forms[slot] = form;
      present |= 1 << slot;
    }
  }

  /** Moves past this entry's children. */
  void nextSibling() {
    int depth = 0;
    do {
      if (tag == Tag.END) {
        depth--;
      } else if (hasChildren && !jumpToSibling()) {
        depth++;
      }
      next();
    } while (depth > 0);
  }

  private boolean jumpToSibling() {
    int slot = Attribute.SIBLING.slot();
    if ((present & 1 << slot) == 0 || !Form.isLocalReference(forms[slot])) {
      return false;
    }
    in.skip(unit.offset() + values[slot] - in.position());
    return true;
  }

  /** Whether the unit has no more entries. */
  boolean atEnd() {
    return offset >= unit.bytes().size();
  }

  Unit unit() {
    return unit;
  }

  long offset() {
    return offset;
  }

  int tag() {
    return tag;
  }

  boolean hasChildren() {
    return hasChildren;
  }

  boolean has(Attribute attribute) {
    return (present & 1 << attribute.slot()) != 0;
  }

  /** The value as it is stored, or 0 if the entry lacks the attribute. */
  long number(Attribute attribute) {
    return has(attribute) ? values[attribute.slot()] : 0;
  }

  int form(Attribute attribute) {
    return forms[attribute.slot()];
  }

  long address(Attribute attribute) {
    long value = number(attribute);
    return has(attribute) && form(attribute) != Form.ADDR ? unit.addressAt(value) : value;
  }

  @Nullable String text(Attribute attribute) {
    return has(attribute) ? unit.text(form(attribute), number(attribute), unit.bytes()) : null;
  }

  /** The entry that an attribute refers to; null without the attribute, or the file it is in. */
  @Nullable Entry follow(Attribute attribute) {
    if (!has(attribute)) {
      return null;
    }
    long target = number(attribute);
    return switch (form(attribute)) {
      case Form.REF_ADDR -> unit.file().entryAt(target);
      case Form.GNU_REF_ALT, Form.REF_SUP4, Form.REF_SUP8 -> {
        Units supplement = unit.file().supplement();
        yield supplement == null ? null : supplement.entryAt(target);
      }
      case Form.REF_SIG8 -> null;
      default -> {
        if (!Form.isLocalReference(form(attribute))) {
          throw new FormatException("an attribute is no reference");
        }
        yield new Entry(unit, unit.offset() + target);
      }
    };
  }
}
