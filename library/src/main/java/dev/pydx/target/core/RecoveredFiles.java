package dev.pydx.target.core;

import dev.pydx.binary.FormatException;
import dev.pydx.binary.elf.ElfFile;
import dev.pydx.binary.elf.Segment;
import dev.pydx.target.FileRoot;
import dev.pydx.target.LoadedModule;
import dev.pydx.target.Mapping;
import dev.pydx.target.Memory;
import dev.pydx.target.ModuleLoader;
import dev.pydx.target.core.CoreNotes.MappedFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Rebuilds the list of mapped binaries for a core that lacks it: gdb writes it last, so truncation
 * takes it first, and Linux omits one that is too long. The dumped ELF headers give the places, and
 * the loader's own records give the names.
 */
final class RecoveredFiles {
  /** How the name of a binary starts when nothing that survives gives its own. */
  private static final String UNNAMED = "unnamed-";

  private static final String VDSO_SONAME = "linux-vdso.so.1";
  private static final int MAX_MAPPINGS = 1 << 16;

  private final DumpedMemory dumped;
  private final InitialStack stack;
  private final List<MappedFile> files = new ArrayList<>();

  private RecoveredFiles(DumpedMemory dumped, InitialStack stack) {
    this.dumped = dumped;
    this.stack = stack;
  }

  static List<MappedFile> find(DumpedMemory dumped, InitialStack stack, FileRoot root) {
    RecoveredFiles recovered = new RecoveredFiles(dumped, stack);
    for (Segment load : dumped.loads()) {
      if (ElfFile.hasMagic(dumped.readUpTo(load.address(), Integer.BYTES))) {
        recovered.addBinary(load);
      }
    }
    return recovered.named(root);
  }

  private void addBinary(Segment first) {
    List<Segment> loads;
    try {
      loads = ElfFile.open(dumped.readUpTo(first.address(), Memory.PAGE_SIZE)).loads();
    } catch (FormatException e) {
      return;
    }
    if (loads.isEmpty()) {
      return;
    }
    long bias = first.address() - pageOf(loads.getFirst().address());
    if (!isLoaded(first, loads, bias)) {
      return;
    }
    String name = UNNAMED + "0x" + Long.toHexString(first.address());
    for (int i = 0; i < loads.size(); i++) {
      Segment load = loads.get(i);
      long end = pageOf(load.address() + load.fileSize() + Memory.PAGE_SIZE - 1);
      if (i + 1 < loads.size()) {
        end = Math.min(end, pageOf(loads.get(i + 1).address()));
      }
      addRange(bias + pageOf(load.address()), bias + end, pageOf(load.offset()), name);
    }
  }

  /** Unlike a file that is merely mapped, a loaded one has its data in a mapping of its own. */
  private boolean isLoaded(Segment first, List<Segment> loads, long bias) {
    for (Segment load : loads.subList(1, loads.size())) {
      long page = bias + pageOf(load.address());
      if (load.writable()) {
        Optional<Segment> data = dumped.loadAt(page);
        return data.isPresent() && data.get().address() == page;
      }
    }
    return first.executable();
  }

  /** One entry for each of the core's segments in the range, as they may differ in permissions. */
  private void addRange(long start, long end, long offset, String name) {
    long at = start;
    while (at >= 0 && at < end && files.size() < MAX_MAPPINGS) {
      Optional<Segment> load = dumped.loadAt(at);
      long stop =
          load.isEmpty() ? end : Math.min(end, load.get().address() + load.get().memorySize());
      files.add(new MappedFile(at, stop, offset + (at - start), name));
      at = stop;
    }
  }

  private List<MappedFile> named(FileRoot root) {
    Map<String, String> names = new HashMap<>();
    try (ModuleLoader loader = ModuleLoader.forDump(dumped, mapping -> List.of())) {
      List<LoadedModule> modules = loader.load(CoreMappings.join(dumped, files, stack)).modules();
      LinkMap linkMap = new LinkMap(dumped, modules);
      for (LoadedModule module : modules) {
        names.put(module.path(), name(module, linkMap));
      }
      for (LoadedModule module : modules) {
        boolean program = module.elf().dynamic().debugAddress().isPresent();
        if (program && module.path().equals(names.get(module.path()))) {
          LostProgram.find(module, dumped, names.values(), root)
              .ifPresent(path -> names.put(module.path(), path));
          break;
        }
      }
    }
    List<MappedFile> named = new ArrayList<>();
    for (MappedFile file : files) {
      String name = names.get(file.path());
      if (name != null) {
        named.add(new MappedFile(file.start(), file.end(), file.offset(), name));
      }
    }
    return named;
  }

  private String name(LoadedModule module, LinkMap linkMap) {
    Optional<String> soname = module.elf().dynamic().soname();
    if (soname.equals(Optional.of(VDSO_SONAME))) {
      return Mapping.VDSO;
    }
    boolean program = module.contains(stack.auxiliary(InitialStack.AT_PHDR));
    Optional<String> path = program ? programPath() : linkMap.pathOf(module);
    return path.map(this::absolute).or(() -> soname).orElse(module.path());
  }

  /** When exec runs a script, it puts the interpreter's path before that of the script. */
  private Optional<String> programPath() {
    List<String> command = stack.command();
    Optional<String> executed = stack.executed();
    boolean script = executed.isPresent() && command.lastIndexOf(executed.get()) > 0;
    return script && command.getFirst().startsWith("/")
        ? Optional.of(command.getFirst())
        : executed;
  }

  private String absolute(String path) {
    return path.startsWith("/")
        ? path
        : stack.variable("PWD").map(folder -> folder + "/" + path).orElse(path);
  }

  private static long pageOf(long address) {
    return address & -Memory.PAGE_SIZE;
  }
}
