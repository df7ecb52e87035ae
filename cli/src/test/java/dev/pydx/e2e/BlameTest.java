package dev.pydx.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler.Build;
import dev.pydx.testing.Python;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The verdict names the package that installed the code at fault. */
class BlameTest {
  @TempDir Path folder;
  @TempDir Path site;

  private JsonNode blameOf(Path installed) throws IOException {
    Files.createDirectories(installed.getParent());
    Files.copy(Faults.extension("pointers", Python.DEBIAN, Build.STRIPPED), installed);
    Command command = Faults.scene(Python.DEBIAN, "call_in", installed, "null_read");
    JsonNode blame = Verdict.of(command, folder).finding().get("blame");
    assertThat(blame.get("module").asString()).isEqualTo(installed.toString());
    return blame;
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(site.resolve(name).getParent());
    Files.writeString(site.resolve(name), text);
  }

  private static void assertFrom(JsonNode blame, String distribution, String version) {
    assertThat(blame.path("distribution").asString("")).isEqualTo(distribution);
    assertThat(blame.path("version").asString("")).isEqualTo(version);
  }

  @Test
  void aWheelIsFoundByItsRecordAndNotByItsName() throws IOException {
    write("tables-9.0.dist-info/METADATA", "Name: tables\nVersion: 9.0\n");
    write("tables-9.0.dist-info/RECORD", "tables/__init__.py,,\n");
    write(
        "fast_rows-1.4.2.dist-info/METADATA",
        "Metadata-Version: 2.1\nName: Fast-Rows\nVersion: 1.4.2\n");
    write(
        "fast_rows-1.4.2.dist-info/RECORD", "tables/rows.py,,\r\ntables/native/pointers.so,,\r\n");
    assertFrom(blameOf(site.resolve("tables/native/pointers.so")), "Fast-Rows", "1.4.2");
  }

  @Test
  void anEggIsFoundByItsTopLevelPackage() throws IOException {
    write("rows.egg-info/PKG-INFO", "Name: rows\nVersion: 0.3\n");
    write("rows.egg-info/top_level.txt", "tables\n");
    assertFrom(blameOf(site.resolve("tables/pointers.so")), "rows", "0.3");
  }

  @Test
  void aFileThatNoPackageListsHasNoDistribution() throws IOException {
    write("pointers-2.0.dist-info/METADATA", "Name: pointers\nVersion: 2.0\n");
    write("pointers-2.0.dist-info/RECORD", "other/pointers.so,,\n");
    assertFrom(blameOf(site.resolve("pointers.so")), "", "");
  }

  @Test
  void numpyIsNamedWithItsVersion() {
    String program =
        "import numpy; from numpy.lib.stride_tricks import as_strided;"
            + "as_strided(numpy.zeros(1), (2,), (1 << 46,))[1]";
    JsonNode blame =
        Verdict.of(Python.SCIENCE.command("-c", program), folder).finding().get("blame");
    assertFrom(blame, "numpy", Python.SCIENCE.ask("__import__('numpy').__version__"));
  }

  @Test
  void aSystemLibraryIsNamedAsDpkgKnowsIt() {
    String program = "import ctypes; ctypes.CDLL('libz.so.1').crc32(0, 8, 100)";
    JsonNode blame =
        Verdict.of(Python.DEBIAN.command("-c", program), folder).finding().get("blame");
    assertFrom(blame, "zlib1g", Command.of("dpkg-query", "-Wf", "${Version}", "zlib1g").output());
  }
}
