package dev.pydx.target;

import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** What is mapped where. Both lists are in order of address. */
public record AddressSpace(List<Mapping> mappings, List<LoadedModule> modules) {

  public Optional<Mapping> mappingAt(long address) {
    Mapping mapping = floor(mappings, Mapping::start, address);
    return mapping != null && mapping.contains(address) ? Optional.of(mapping) : Optional.empty();
  }

  public Optional<LoadedModule> moduleAt(long address) {
    LoadedModule module = floor(modules, LoadedModule::start, address);
    return module != null && module.contains(address) ? Optional.of(module) : Optional.empty();
  }

  private static <T> @Nullable T floor(List<T> sorted, ToLongFunction<T> start, long address) {
    int low = 0;
    int high = sorted.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (Long.compareUnsigned(start.applyAsLong(sorted.get(middle)), address) <= 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low == 0 ? null : sorted.get(low - 1);
  }
}
