package dev.pydx.unwind;

import dev.pydx.target.Limitation;
import dev.pydx.target.LoadedModule;
import dev.pydx.target.Target;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Names the code and data of a target. It reads no more of a module than a question needs. */
public final class Symbolizer implements AutoCloseable {
  static final String TOPIC = "symbols";
  static final String STUB_SUFFIX = "@plt";

  private final Target target;
  private final Code code;
  private final Cpu cpu;
  private final DebugFiles debugFiles;
  private final UnwindTables unwindTables;
  private final Map<LoadedModule, ModuleSymbols> symbols = new HashMap<>();

  /** {@code symbolFolders} are searched for debug files before the target's own root is. */
  public Symbolizer(Target target, List<Path> symbolFolders) {
    this.target = target;
    this.code = new Code(target.memory(), target.addressSpace());
    this.cpu = Cpu.of(target.architecture(), target.memory(), code);
    this.debugFiles = new DebugFiles(target.files(), symbolFolders);
    this.unwindTables = new UnwindTables(debugFiles);
  }

  /** The inlined calls at an address, innermost first, and last the function that holds them. */
  public List<CodeLocation> locate(long address) {
    return List.of(new CodeLocation(symbolName(address), Optional.empty(), 0, false));
  }

  /** The function at an address, by the symbol tables alone. */
  public Optional<String> symbolName(long address) {
    LoadedModule module = target.addressSpace().moduleAt(address).orElse(null);
    return module == null || !code.contains(address)
        ? Optional.empty()
        : symbols(module).function(address).stream().findFirst();
  }

  /** The global or static variable that holds an address. */
  public Optional<String> dataSymbolName(long address) {
    LoadedModule module = target.addressSpace().moduleAt(address).orElse(null);
    return module == null
        ? Optional.empty()
        : symbols(module).variable(address).stream().findFirst();
  }

  /** The debug files that were refused or found damaged so far. */
  public List<Limitation> limitations() {
    return debugFiles.limitations();
  }

  UnwindTables unwindTables() {
    return unwindTables;
  }

  private ModuleSymbols symbols(LoadedModule module) {
    return symbols.computeIfAbsent(
        module,
        key ->
            new ModuleSymbols(
                key, new DebugFile(key.path(), true, key.elf()), debugFiles, cpu, unwindTables));
  }

  @Override
  public void close() {
    debugFiles.close();
  }
}
