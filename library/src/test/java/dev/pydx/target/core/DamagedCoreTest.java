package dev.pydx.target.core;

import static dev.pydx.target.core.Parked.open;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.elf.ElfFile;
import dev.pydx.binary.elf.Segment;
import dev.pydx.target.LoadedModule;
import dev.pydx.target.LoadedModule.Origin;
import dev.pydx.target.Target;
import dev.pydx.target.UnreadableTargetException;
import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler;
import dev.pydx.testing.Cores;
import dev.pydx.testing.Damage;
import dev.pydx.testing.Project;
import dev.pydx.testing.Python;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.DoubleRange;
import net.jqwik.api.constraints.Scale;
import net.jqwik.api.lifecycle.BeforeContainer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class DamagedCoreTest {
  private static Path folder;
  private static Parked parked;

  @BeforeAll
  @BeforeContainer
  static void dump() throws IOException {
    folder = Project.scratch("damaged");
    Path library =
        Compiler.build("core/plugin.c", "plugin.so", "-shared", "-fPIC", "-Wl,--build-id=none");
    // The limit sets the size of a thread's stack, which is most of this core.
    Command command = Command.of("sh", "-c", "ulimit -s 128; exec \"$@\"", "-", Parked.program());
    parked = Parked.run(command.args(library), folder);
  }

  @Test
  void aPageThatWasDumpedAndThenLostIsNotTakenFromTheBinary() throws IOException {
    byte[] whole = Files.readAllBytes(parked.kernelCore());
    long offset = offsetOf(whole, parked.changed());
    try (Target target = open(write(Arrays.copyOf(whole, (int) offset + 2)))) {
      assertThat(target.memory().cString(parked.constant(), 99)).isEqualTo("in the binary alone");
      assertThat(target.memory().readUpTo(parked.changed(), 99).cString(0)).isEqualTo("as");
      assertThat(target.fatalSignal()).isPresent();
      assertThat(target.limitations().getFirst().reason())
          .contains((whole.length - offset - 2) + " of " + whole.length + " bytes");
    }
  }

  @Test
  void aGcoreThatLostItsNotesStillHasItsModulesAndCommand() throws IOException {
    byte[] whole = Files.readAllBytes(parked.gcore());
    long notes = ElfFile.open(Bytes.of(whole)).segment(Segment.NOTE).orElseThrow().offset();
    try (Target full = open(parked.gcore());
        Target cut = open(write(Arrays.copyOf(whole, (int) notes)))) {
      assertThat(describeModules(cut)).isEqualTo(describeModules(full));
      assertThat(cut.process().command()).isEqualTo(full.process().command());
      assertThat(cut.memory().cString(parked.constant(), 99)).isEqualTo("in the binary alone");
      assertThat(cut.limitations()).hasSize(1);
      assertThat(cut.limitations().getFirst().reason()).contains("truncated", "threads");
    }
  }

  @Test
  void aProgramWhosePathIsLostIsFoundInTheSysrootByItsContents() throws IOException {
    byte[] whole = Files.readAllBytes(parked.gcore());
    Path core = write(Arrays.copyOf(whole, (int) offsetOf(whole, parked.changed()) + 99));
    try (Target target = open(core)) {
      assertThat(target.addressSpace().modules().getFirst().origin()).isEqualTo(Origin.MEMORY);
      assertThat(target.limitations().getLast().reason()).contains("unnamed-0x", "--sysroot");
    }
    Path flat = Project.scratch("flat");
    Files.copy(Parked.program(), flat.resolve("renamed"));
    Path tree = Project.scratch("tree");
    Files.copy(
        Parked.program(), Files.createDirectories(tree.resolve("usr/bin")).resolve("renamed"));
    for (Path sysroot : List.of(flat, tree)) {
      try (Target target = CoreTarget.open(core.toString(), Optional.of(sysroot))) {
        assertThat(target.memory().cString(parked.constant(), 99)).isEqualTo("in the binary alone");
      }
    }
  }

  @Test
  void aLibraryThatIsLostWholeIsKnownByTheAddressesImportedFromIt() throws IOException {
    Path home = Project.scratch("witness");
    Path core = Cores.ofCrash(Python.DEBIAN.command("-c", "import os; os.abort()"), home);
    byte[] whole = Files.readAllBytes(core);
    LoadedModule libc;
    try (Target target = open(core)) {
      libc = module(target, "libc.so.6");
    }
    try (Target target = open(write(Arrays.copyOf(whole, (int) offsetOf(whole, libc.start()))))) {
      assertThat(module(target, "libc.so.6").origin()).isEqualTo(Origin.FILE);
      assertThat(module(target, "libc.so.6").bias()).isEqualTo(libc.bias());
      assertThat(module(target, "ld-linux-x86-64.so.2").origin()).isEqualTo(Origin.MEMORY);
    }
  }

  @Property(seed = "1", tries = 200)
  void aCutCoreHoldsNothingThatTheWholeOneDoesNot(
      @ForAll boolean gcore, @ForAll @DoubleRange(max = 0.9999) @Scale(4) double kept)
      throws IOException {
    Path core = gcore ? parked.gcore() : parked.kernelCore();
    byte[] whole = Files.readAllBytes(core);
    try (Target full = open(core);
        Target cut = open(write(Arrays.copyOf(whole, (int) (whole.length * kept))))) {
      assertThat(cut.limitations().getFirst().reason()).startsWith("the core is truncated");
      for (var mapping : full.addressSpace().mappings()) {
        byte[] found = cut.memory().readUpTo(mapping.start(), 8192).toArray();
        assertThat(full.memory().readUpTo(mapping.start(), 8192).matches(0, found)).isTrue();
      }
    } catch (UnreadableTargetException e) {
      assertThat(whole.length * kept).isLessThan(4096);
    }
  }

  @Property(seed = "1", tries = 1500)
  void aDamagedCoreOpensOrIsRefusedInOneLine(@ForAll boolean gcore, @ForAll long seed)
      throws IOException {
    byte[] whole = Files.readAllBytes(gcore ? parked.gcore() : parked.kernelCore());
    try (Target target = open(write(Damage.of(whole, seed, structures(whole))))) {
      target.limitations().forEach(limit -> assertThat(limit.reason()).contains("; "));
      target.fatalSignal().ifPresent(signal -> assertThat(signal.info().number()).isNotZero());
      for (LoadedModule module : target.addressSpace().modules()) {
        assertThat(module.elf().dynamic().slots()).hasSizeLessThan(100_000);
        module.symbol("crash").ifPresent(address -> target.memory().readUpTo(address, 5000));
      }
      for (var mapping : target.addressSpace().mappings()) {
        assertThat(target.memory().readUpTo(mapping.end() - 8, 16).size()).isBetween(0L, 16L);
      }
    } catch (UnreadableTargetException e) {
      assertThat(e.getMessage()).contains("; ").doesNotContain("\n");
    }
  }

  /** The headers, the notes, the ELF headers in memory, and the top of the stack. */
  private static long[] structures(byte[] core) {
    ElfFile elf = ElfFile.open(Bytes.of(core));
    LongStream.Builder regions = LongStream.builder().add(16).add(64);
    regions.add(64).add(64 + 56L * elf.segments().size());
    for (Segment segment : elf.segments()) {
      long end = segment.offset() + segment.fileSize();
      if (segment.type() == Segment.NOTE) {
        regions.add(segment.offset()).add(segment.offset() + 2500).add(end - 9000).add(end);
      } else if (segment.fileSize() > 0 && segment.writable()) {
        regions.add(Math.max(segment.offset(), end - 12_000)).add(end);
      } else if (segment.fileSize() > 0) {
        regions.add(segment.offset()).add(segment.offset() + 900).add(end - 600).add(end);
      }
    }
    return regions.build().map(place -> Math.max(place, 16)).toArray();
  }

  private static long offsetOf(byte[] core, long address) {
    Segment load = ElfFile.open(Bytes.of(core)).loadOnPage(address).orElseThrow();
    return load.offset() + address - load.address();
  }

  private static List<String> describeModules(Target target) {
    return target.addressSpace().modules().stream()
        .map(module -> module.fileName() + " " + module.bias() + " " + module.origin())
        .toList();
  }

  private static LoadedModule module(Target target, String name) {
    return target.addressSpace().modules().stream()
        .filter(module -> module.fileName().equals(name))
        .findFirst()
        .orElseThrow();
  }

  private static Path write(byte[] core) throws IOException {
    Path file = folder.resolve("damaged-" + Thread.currentThread().threadId());
    // A new file, as an earlier target may still have the old one mapped.
    Files.deleteIfExists(file);
    return Files.write(file, core);
  }
}
