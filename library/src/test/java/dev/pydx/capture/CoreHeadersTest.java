package dev.pydx.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.binary.FileSource;
import dev.pydx.binary.elf.ElfFile;
import dev.pydx.binary.elf.Segment;
import dev.pydx.testing.Command;
import dev.pydx.testing.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CoreHeadersTest {
  @ParameterizedTest
  @CsvSource({"3, 3", "500, 3", "65535, 65535", "70000, 3"})
  void anyNumberOfSegmentsIsReadBack(int count, int planned, @TempDir Path folder)
      throws IOException {
    List<Segment> segments =
        LongStream.rangeClosed(1, count)
            .mapToObj(page -> new Segment(Segment.LOAD, 6, 0, page * 4096, 0, 4096, 4096))
            .toList();
    Path core = folder.resolve("core");
    try (PendingFile file = new PendingFile(folder)) {
      CoreHeaders.write(file, segments, CoreHeaders.room(planned), CoreHeaders.room(planned));
      file.publish(core);
    }
    assertThat(Command.of(Project.tool("readelf"), "-h", core).output())
        .containsPattern("Number of program headers: +(65535 \\()?" + count + "\\b");
    try (FileSource source = new FileSource(core)) {
      assertThat(ElfFile.open(source).segments()).isEqualTo(segments);
    }
  }
}
