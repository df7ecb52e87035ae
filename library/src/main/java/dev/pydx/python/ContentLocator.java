package dev.pydx.python;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.elf.SymbolTable;
import dev.pydx.python.ModuleData.Region;
import dev.pydx.python.layout.Field;
import dev.pydx.python.object.Structs;
import dev.pydx.target.LoadedModule;
import dev.pydx.target.Memory;
import java.util.List;
import java.util.Optional;

/**
 * A runtime that is known by its data alone: its binary is not at hand, or it is linked into one
 * that exports nothing of it.
 */
record ContentLocator(
    LoadedModule module,
    ModuleData data,
    Optional<PythonVersion> version,
    boolean freeThreaded,
    long runtime,
    long typeType)
    implements Locator {

  /** The static types of the smallest runtime take more than this. */
  private static final int MIN_DATA = 100 << 10;

  /** The {@code posix} module is part of every runtime, and little else calls this. */
  private static final String TELLTALE_IMPORT = "confstr";

  static Optional<Locator> find(Memory memory, LoadedModule module) {
    ModuleData data = new ModuleData(memory, module);
    if (data.initializedSize() < MIN_DATA || !mayHoldRuntime(module)) {
      return Optional.empty();
    }
    for (Region region : data.writable()) {
      Bytes bytes = region.bytes();
      for (int at = 0; at + Long.BYTES <= bytes.size(); at += Long.BYTES) {
        if (bytes.i64(at) == DebugHeader.COOKIE) {
          DebugHeader header = DebugHeader.parse(bytes.from(at)).orElse(null);
          long type = header == null ? 0 : TypeType.find(memory, data, header.freeThreaded());
          if (header != null && type != 0) {
            var version = Optional.of(header.version());
            long runtime = region.address() + at;
            return Optional.of(
                new ContentLocator(module, data, version, header.freeThreaded(), runtime, type));
          }
        }
      }
    }
    return withoutCookie(memory, module, data);
  }

  private static Optional<Locator> withoutCookie(
      Memory memory, LoadedModule module, ModuleData data) {
    long type = TypeType.find(memory, data, false);
    if (type == 0) {
      return Optional.empty();
    }
    Optional<PythonVersion> version = data.banner();
    if (version.isEmpty()) {
      if (TypeType.hasRun(memory, type, false)) {
        // It was made ready, yet nothing started here: a copy relocation in an application.
        return Optional.empty();
      }
      version = data.constantVersion();
    }
    return Optional.of(new ContentLocator(module, data, version, false, 0, type));
  }

  /** Spares the search of large libraries whose imports are known. */
  private static boolean mayHoldRuntime(LoadedModule module) {
    SymbolTable symbols = module.elf().dynamic().symbols();
    boolean importsKnown = false;
    for (int i = 1; i < symbols.size() && !symbols.get(i).defined(); i++) {
      String name = symbols.get(i).name();
      if (name.equals(TELLTALE_IMPORT)) {
        return true;
      }
      importsKnown |= !name.isEmpty();
    }
    return !importsKnown;
  }

  @Override
  public Optional<Globals> globals(Structs structs) {
    long found = runtime;
    if (found == 0 && structs.has(Field.RUNTIME_INTERPRETERS)) {
      found = RuntimeScan.runtime(structs, data);
    }
    if (found != 0) {
      return Optional.of(Globals.ofRuntime(structs, found, typeType));
    }
    if (structs.has(Field.RUNTIME_INTERPRETERS)) {
      return Optional.empty();
    }
    long interpreters = RuntimeScan.interpreterList(structs, data);
    return interpreters == 0
        ? Optional.empty()
        : Optional.of(new Globals(0, interpreters, 0, 0, 0, 0, typeType, 0, List.of()));
  }
}
