package dev.pydx.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.binary.FileSource;
import dev.pydx.binary.elf.ElfFile;
import dev.pydx.binary.elf.Section;
import dev.pydx.testing.Python;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class BinaryPartsTest {
  private static List<String> leftOut(ElfFile elf, boolean onStack) {
    List<Range> ranges = new BinaryParts(elf, onStack).ranges();
    return elf.sections().stream()
        .filter(section -> section.type() != Section.NOBITS)
        .filter(section ->
            ranges.stream()
                .noneMatch(range ->
                    range.start() <= section.offset()
                        && section.offset() + section.size() <= range.end()))
        .map(Section::name)
        .toList();
  }

  @Test
  void onlyABinaryOnAStackKeepsItsLargeCodeAndLines() throws IOException {
    try (FileSource file = new FileSource(new Python("3.13").executable())) {
      ElfFile elf = ElfFile.open(file);
      assertThat(leftOut(elf, true)).isNotEmpty().allMatch(name -> name.startsWith(".debug_loc"));
      assertThat(leftOut(elf, false))
          .contains(".text", ".debug_info")
          .doesNotContain(".rodata", ".data", ".dynsym", ".symtab", ".strtab");
    }
  }
}
