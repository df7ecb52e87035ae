package dev.pydx.target.core;

import static dev.pydx.target.core.Parked.open;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.target.Limitation;
import dev.pydx.target.LoadedModule;
import dev.pydx.target.LoadedModule.Origin;
import dev.pydx.target.Target;
import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler;
import dev.pydx.testing.Cores;
import dev.pydx.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BinaryMatchingTest {
  private static final String NO_ID = "-Wl,--build-id=none";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"-DCONSTANTS", "-DPOINTERS"})
  void noticesARebuildThatHasNoBuildIdAndTheSameFirstPage(String change) throws IOException {
    Path original = build(NO_ID, change);
    Path rebuilt = build(NO_ID, change, "-DREBUILT");
    assertThat(Arrays.mismatch(Files.readAllBytes(original), Files.readAllBytes(rebuilt)))
        .isGreaterThan(4096);
    Parked parked = Parked.run(folder, install(original));
    assertUsed(parked);
    install(rebuilt);
    assertRefused(parked, "not the one dumped");
  }

  @Test
  void aBuildIdAdmitsAStrippedCopyButNoDebugFileOrRebuild() throws IOException {
    Path original = build("-Wl,--build-id", "-g");
    Parked parked = Parked.run(folder, install(original));
    Command.of(Project.tool("strip"), plugin()).output();
    assertUsed(parked);
    Command.of(Project.tool("objcopy"), "--only-keep-debug", original, plugin()).output();
    assertRefused(parked, "not the one dumped");
    install(build("-Wl,--build-id", "-g", "-DREBUILT"));
    assertRefused(parked, "not the one dumped");
    Files.write(plugin(), Arrays.copyOf(Files.readAllBytes(original), 5000));
    assertRefused(parked, "not the one dumped");
    Files.delete(plugin());
    assertRefused(parked, "missing");
  }

  @Test
  void warnsOfAFileWithoutABuildIdThatIsNewerThanTheCore() throws IOException {
    Path core = Parked.run(folder, install(build(NO_ID))).kernelCore();
    long written = Files.getLastModifiedTime(core).toMillis();
    Files.setLastModifiedTime(plugin(), FileTime.fromMillis(written + 5000));
    try (Target target = open(core)) {
      assertThat(module(target).origin()).isEqualTo(Origin.FILE);
      assertThat(target.limitations())
          .singleElement()
          .extracting(Limitation::reason)
          .asString()
          .contains("written after the core", plugin().toString());
    }
  }

  @Test
  void looksInTheSysrootByPathAndByNameAndThenWhereTheFileWas() throws IOException {
    Path original = build(NO_ID);
    Path wrong = build(NO_ID, "-DREBUILT");
    Path core = Parked.run(folder, install(original)).kernelCore();
    Path sysroot = Files.createDirectory(folder.resolve("sysroot"));
    Path byPath = Files.createDirectories(Path.of(sysroot + "/" + folder)).resolve("plugin.so");
    List<Path> places = List.of(byPath, sysroot.resolve("plugin.so"), plugin());
    for (Path right : places) {
      for (Path place : places) {
        Files.copy(place.equals(right) ? original : wrong, place, REPLACE_EXISTING);
      }
      try (Target target = CoreTarget.open(core.toString(), Optional.of(sysroot))) {
        assertThat(module(target).origin()).as("with %s", right).isEqualTo(Origin.FILE);
        assertThat(target.files().file("plugin.so")).contains(byPath);
      }
    }
  }

  @Test
  void withoutItsFirstPageABinaryIsKnownByItsDataAndIsStillAModuleWhenMissing() throws IOException {
    Parked parked = withFilter("0x03");
    assertUsed(parked);
    install(build(NO_ID, "-DREBUILT"));
    assertRefused(parked, "not the one dumped");
    Files.delete(plugin());
    assertRefused(parked, "missing");
  }

  @Test
  void neverTakesWrittenDataFromTheBinaryWhenTheFilterLeftItOut() throws IOException {
    Parked parked = withFilter("0x10");
    try (Target target = open(parked.kernelCore())) {
      assertThat(target.memory().cString(parked.constant(), 99)).isEqualTo("in the binary alone");
      assertThat(target.memory().readUpTo(parked.changed(), 8).size()).isZero();
    }
  }

  @Test
  void aLibraryThatWasEmptiedWhileLoadedIsStillAModule() throws IOException {
    Command command = Command.of(Parked.program(), install(build(NO_ID)));
    try (var child = Cores.enabled(command, folder).start()) {
      child.readLine();
      Files.write(plugin(), new byte[0]);
      try (Target target = open(Cores.ofChild(child, folder))) {
        assertThat(module(target).origin()).isEqualTo(Origin.MEMORY);
        assertThat(target.limitations().getFirst().reason()).startsWith("not the one dumped");
      }
    }
  }

  private Parked withFilter(String filter) throws IOException {
    String setup = "echo " + filter + " >/proc/self/coredump_filter; exec \"$@\"";
    Command command = Command.of(Parked.program(), install(build(NO_ID)));
    return Parked.run(command.under("sh", "-c", setup, "-"), folder);
  }

  private void assertUsed(Parked parked) {
    for (Path core : parked.cores()) {
      try (Target target = open(core)) {
        assertThat(target.limitations()).as("%s", core).isEmpty();
        LoadedModule module = module(target);
        assertThat(module.origin()).isEqualTo(Origin.FILE);
        assertThat(target.memory().readUpTo(module.export("crash").orElseThrow(), 4).size())
            .isEqualTo(4);
      }
    }
  }

  private void assertRefused(Parked parked, String cause) {
    String code =
        parked.maps().stream()
            .filter(line -> line.contains("r-x") && line.endsWith("plugin.so"))
            .findFirst()
            .orElseThrow();
    long address = Long.parseLong(code.split("-")[0], 16);
    for (Path core : parked.cores()) {
      try (Target target = open(core)) {
        LoadedModule module = target.addressSpace().moduleAt(address).orElseThrow();
        assertThat(module.path()).isEqualTo(plugin().toString());
        assertThat(module.origin()).as("%s", core).isEqualTo(Origin.MEMORY);
        assertThat(address - module.bias()).isEqualTo(Long.parseLong(code.split(" ")[2], 16));
        assertThat(target.memory().readUpTo(address, 4).size()).isZero();
        assertThat(target.limitations()).map(Limitation::topic).containsExactly("binaries");
        assertThat(target.limitations().getFirst().reason())
            .startsWith(cause)
            .contains(plugin().toString(), "--sysroot");
      }
    }
  }

  private LoadedModule module(Target target) {
    return target.addressSpace().modules().stream()
        .filter(module -> module.path().equals(plugin().toString()))
        .findFirst()
        .orElseThrow();
  }

  private Path plugin() {
    return folder.resolve("plugin.so");
  }

  private Path install(Path build) throws IOException {
    return Files.copy(build, plugin(), REPLACE_EXISTING);
  }

  private static Path build(String... flags) {
    return Compiler.build("core/plugin.c", "plugin.so", "-shared", "-fPIC", List.of(flags));
  }
}
