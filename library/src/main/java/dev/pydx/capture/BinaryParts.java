package dev.pydx.capture;

import dev.pydx.binary.elf.ElfFile;
import dev.pydx.binary.elf.Section;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * What a capture carries of a binary: all of it, but for the large sections that pydx can spare.
 */
final class BinaryParts {
  /** The most DWARF that is carried for one binary. */
  static final long MAX_DEBUG = 128 << 20;

  private static final long SMALL = 1 << 20;

  /** The names of an extension's types and functions are among its constants. */
  private static final long MAX_IDLE_CONSTANTS = 16 << 20;

  private static final int PROGBITS = 1;
  private static final long SHF_WRITE = 1;

  /** Code for other processors, and DWARF on variables, macros and lookup by name. */
  private static final Set<String> UNREAD =
      Set.of(
          ".nv_fatbin",
          ".hip_fatbin",
          ".debug_loc",
          ".debug_loclists",
          ".debug_macro",
          ".debug_macinfo",
          ".debug_names",
          ".debug_pubnames",
          ".debug_pubtypes",
          ".gdb_index");

  private final ElfFile elf;
  private final boolean onStack;
  private final long debugSize;

  BinaryParts(ElfFile elf, boolean onStack) {
    this.elf = elf;
    this.onStack = onStack;
    this.debugSize =
        elf.sections().stream().filter(BinaryParts::isReadDwarf).mapToLong(Section::size).sum();
  }

  /** Whether frames in it lose their lines and inlined calls. */
  boolean losesLines() {
    return onStack && debugSize > MAX_DEBUG;
  }

  /** In order of offset. */
  List<Range> ranges() {
    long size = elf.source().size();
    List<Section> spared =
        elf.sections().stream()
            .filter(this::isSpared)
            .sorted(Comparator.comparingLong(Section::offset))
            .toList();
    List<Range> ranges = new ArrayList<>();
    long at = 0;
    for (Section section : spared) {
      if (section.offset() >= at && section.size() <= size - section.offset()) {
        ranges.add(new Range(at, section.offset()));
        at = section.offset() + section.size();
      }
    }
    ranges.add(new Range(at, size));
    ranges.removeIf(range -> range.length() == 0);
    return ranges;
  }

  private boolean isSpared(Section section) {
    if (section.type() != PROGBITS
        || section.size() <= SMALL
        || (section.flags() & SHF_WRITE) != 0) {
      return false;
    } else if (onStack) {
      return UNREAD.contains(section.name()) || (losesLines() && isReadDwarf(section));
    }
    return !section.name().equals(".rodata") || section.size() > MAX_IDLE_CONSTANTS;
  }

  private static boolean isReadDwarf(Section section) {
    String name = section.name();
    return (name.startsWith(".debug_") || name.startsWith(".zdebug_"))
        && !name.endsWith("_frame")
        && !UNREAD.contains(name);
  }
}
