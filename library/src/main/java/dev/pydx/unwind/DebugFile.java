package dev.pydx.unwind;

import dev.pydx.binary.dwarf.DebugSections;
import dev.pydx.binary.elf.ElfFile;

/**
 * A file with debug information.
 *
 * @param path as the target names it if {@code inTarget}, and otherwise as the user does
 */
record DebugFile(String path, boolean inTarget, ElfFile elf, DebugSections sections) {
  DebugFile(String path, boolean inTarget, ElfFile elf) {
    this(path, inTarget, elf, new DebugSections(elf));
  }
}
