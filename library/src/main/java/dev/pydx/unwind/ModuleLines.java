package dev.pydx.unwind;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.dwarf.DebugInfo;
import dev.pydx.target.LoadedModule;
import java.util.List;
import java.util.Optional;

/** The DWARF of one module, from its own file or from a separate one. */
final class ModuleLines {
  private final LoadedModule module;
  private final DebugFile file;
  private final DebugInfo info;

  ModuleLines(LoadedModule module, DebugFiles files) {
    DebugFile own = files.own(module);
    this.module = module;
    this.file = own.sections().has("info") ? own : files.separate(module).orElse(own);
    this.info = new DebugInfo(new FileSections(file, files));
    file.sections().prepare("info", "line", "abbrev", "str");
  }

  List<DebugInfo.Place> locate(long address) {
    return info.locate(address - module.bias());
  }

  /** The file with the DWARF, if that has turned out to be damaged. */
  Optional<String> damagedFile() {
    return info.damaged() || file.sections().damaged()
        ? Optional.of(file.path())
        : Optional.empty();
  }

  private record FileSections(DebugFile file, DebugFiles files) implements DebugInfo.Source {
    @Override
    public Bytes get(String name) {
      return file.sections().get(name);
    }

    @Override
    public Optional<DebugInfo.Source> supplement() {
      return files.supplement(file).map(found -> new FileSections(found, files));
    }
  }
}
