package dev.pydx.inspect;

import dev.pydx.evidence.RuntimeCopy;
import dev.pydx.inspect.binaries.Binaries;
import dev.pydx.target.LoadedModule;
import java.util.ArrayList;
import java.util.List;

/** Finds out why each runtime but the running one is there, and whose imports lead to it. */
final class RuntimeCollector {
  private RuntimeCollector() {}

  static List<RuntimeCopy> collect(Snapshot snapshot, Binaries binaries) {
    List<RuntimeCopy> copies = new ArrayList<>();
    for (Snapshot.Reading reading : snapshot.readings()) {
      LoadedModule module = reading.runtime().module();
      boolean extra = !copies.isEmpty();
      copies.add(
          new RuntimeCopy(
              Inspection.summarize(reading),
              binaries.of(module),
              reading.state().finalizingThread(),
              reading.state().gilEnabled(),
              extra ? binaries.of(binaries.linkedAgainst(module)) : List.of(),
              extra ? binaries.of(binaries.boundTo(module)) : List.of()));
    }
    return copies;
  }
}
