package dev.pydx.target;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.FileSource;
import dev.pydx.binary.FormatException;
import dev.pydx.binary.elf.ElfFile;
import dev.pydx.binary.elf.Segment;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Finds the modules among a target's mappings, and the file of each. It owns the open files. */
public final class ModuleLoader implements AutoCloseable {
  private final Memory memory;
  private final Function<Mapping, List<Path>> candidates;
  private final List<FileSource> files = new ArrayList<>();

  /** {@code candidates} gives the files that may be behind a module's first mapping, best first. */
  public ModuleLoader(Memory memory, Function<Mapping, List<Path>> candidates) {
    this.memory = memory;
    this.candidates = candidates;
  }

  public AddressSpace load(List<Mapping> mappings) {
    List<LoadedModule> modules = new ArrayList<>();
    for (Mapping mapping : mappings) {
      boolean inLast = !modules.isEmpty() && modules.getLast().contains(mapping.start());
      boolean binary = mapping.isFile() || mapping.path().equals("[vdso]");
      if (binary && !inLast && mapping.offset() == 0 && mapping.readable()) {
        load(mapping).ifPresent(modules::add);
      }
    }
    return new AddressSpace(mappings, List.copyOf(modules));
  }

  private Optional<LoadedModule> load(Mapping first) {
    try {
      Bytes firstPage = memory.readUpTo(first.start(), Memory.PAGE_SIZE);
      List<Segment> loads = new ArrayList<>(ElfFile.open(firstPage).segments());
      loads.removeIf(segment -> segment.type() != Segment.LOAD);
      if (loads.isEmpty()) {
        return Optional.empty();
      }
      long bias = first.start() - (loads.getFirst().address() & -Memory.PAGE_SIZE);
      long end = bias + loads.getLast().address() + loads.getLast().memorySize();
      Optional<ElfFile> file = first.isFile() ? openFile(first, firstPage) : Optional.empty();
      ElfFile elf =
          file.orElseGet(() -> ElfFile.openLoaded(new MemoryImage(memory, bias, loads), bias));
      var origin = file.isPresent() ? LoadedModule.Origin.FILE : LoadedModule.Origin.MEMORY;
      return Optional.of(new LoadedModule(first.path(), first.start(), end, bias, elf, origin));
    } catch (FormatException e) {
      return Optional.empty();
    }
  }

  private Optional<ElfFile> openFile(Mapping first, Bytes firstPage) {
    for (Path path : candidates.apply(first)) {
      try {
        FileSource file = new FileSource(path);
        files.add(file);
        if (file.slice(0, firstPage.size()).matches(0, firstPage.toArray())) {
          return Optional.of(ElfFile.open(file));
        }
      } catch (IOException | FormatException e) {
        // Not this one: the next candidate, or memory, may serve.
      }
    }
    return Optional.empty();
  }

  @Override
  public void close() {
    files.forEach(FileSource::close);
  }
}
