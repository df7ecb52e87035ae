package dev.pydx.target.core;

import dev.pydx.binary.elf.Segment;
import dev.pydx.target.AddressSpace;
import dev.pydx.target.LoadedModule;
import dev.pydx.target.Mapping;
import dev.pydx.target.core.CoreNotes.MappedFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Joins a core's segments, which have the permissions, with its list of files, which has the names.
 * Linux writes a segment for every mapping, gdb only for those that it dumps.
 */
final class CoreMappings {
  private static final String DELETED = " (deleted)";

  private CoreMappings() {}

  /** A mapping without a segment counts as code until {@link #withPermissions} knows better. */
  static List<Mapping> join(DumpedMemory dumped, List<MappedFile> files, InitialStack stack) {
    List<Mapping> named = new ArrayList<>();
    for (MappedFile file : files) {
      if (file.start() >= 0 && file.start() < file.end()) {
        named.add(ofFile(file, dumped.loadAt(file.start())));
      }
    }
    named.sort((a, b) -> Long.compare(a.start(), b.start()));
    List<Mapping> all = new ArrayList<>();
    int next = 0;
    for (Segment load : dumped.loads()) {
      while (next < named.size()
          && Long.compareUnsigned(named.get(next).start(), load.address()) <= 0) {
        add(all, named.get(next++));
      }
      add(all, anonymous(load, stack));
    }
    while (next < named.size()) {
      add(all, named.get(next++));
    }
    return List.copyOf(all);
  }

  /** Gives each mapping that has no segment the permissions that its binary asks for. */
  static AddressSpace withPermissions(AddressSpace space, DumpedMemory dumped) {
    List<Mapping> mappings = new ArrayList<>();
    for (Mapping mapping : space.mappings()) {
      boolean known = dumped.loadAt(mapping.start()).isPresent();
      mappings.add(known ? mapping : asLoaded(mapping, space.moduleAt(mapping.start())));
    }
    return new AddressSpace(List.copyOf(mappings), space.modules());
  }

  private static Mapping asLoaded(Mapping mapping, Optional<LoadedModule> module) {
    Optional<Segment> load =
        module.isEmpty()
            ? Optional.empty()
            : module.get().elf().loadOnPage(mapping.start() - module.get().bias());
    // Inside a module, what no segment covers is a gap that the loader has made inaccessible.
    return new Mapping(
        mapping.start(),
        mapping.end(),
        module.isEmpty() || load.isPresent(),
        load.isPresent() && load.get().writable(),
        load.isPresent() && load.get().executable(),
        mapping.path(),
        mapping.offset(),
        mapping.deleted());
  }

  private static void add(List<Mapping> all, Mapping mapping) {
    if (all.isEmpty() || Long.compareUnsigned(all.getLast().end(), mapping.start()) <= 0) {
      all.add(mapping);
    }
  }

  private static Mapping ofFile(MappedFile file, Optional<Segment> load) {
    String path = file.path();
    boolean deleted = path.endsWith(DELETED);
    return new Mapping(
        file.start(),
        file.end(),
        load.isEmpty() || load.get().readable(),
        load.isPresent() && load.get().writable(),
        load.isEmpty() || load.get().executable(),
        deleted ? path.substring(0, path.length() - DELETED.length()) : path,
        file.offset(),
        deleted);
  }

  private static Mapping anonymous(Segment load, InitialStack stack) {
    String name = "";
    if (load.address() == stack.auxiliary(InitialStack.AT_SYSINFO_EHDR)) {
      name = Mapping.VDSO;
    } else if (Long.compareUnsigned(stack.address() - load.address(), load.memorySize()) < 0) {
      name = "[stack]";
    }
    return new Mapping(
        load.address(),
        load.address() + load.memorySize(),
        load.readable(),
        load.writable(),
        load.executable(),
        name,
        0,
        false);
  }
}
