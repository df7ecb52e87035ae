package dev.pydx.inspect.binaries;

import dev.pydx.evidence.Binary;
import dev.pydx.evidence.LibraryCopies;
import dev.pydx.evidence.LibraryCopies.Copy;
import dev.pydx.evidence.LibraryCopies.Crossing;
import dev.pydx.evidence.LibraryCopies.Tolerance;
import dev.pydx.target.LoadedModule;
import dev.pydx.target.Target;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds libraries that are loaded twice, and imports that lead from one copy's side to the other.
 */
public final class DuplicateCollector {
  /** A library, known by a symbol that every copy exports or by one of its names. */
  private record Family(String name, Tolerance tolerance, String symbol, List<String> stems) {}

  private static final Family OPENMP =
      family("OpenMP", Tolerance.IF_PRIVATE, "GOMP_parallel_start", "libgomp libomp libiomp5");

  private static final List<Family> FAMILIES =
      List.of(
          OPENMP,
          family("libstdc++", Tolerance.IF_PRIVATE, "", "libstdc++"),
          family("Qt", Tolerance.NONE, "qVersion", "libQtCore libQt5Core libQt6Core"),
          family("OpenSSL", Tolerance.IF_PRIVATE, "", "libcrypto"),
          family("OpenSSL's libssl", Tolerance.IF_PRIVATE, "", "libssl"),
          family("GLib", Tolerance.IF_PRIVATE, "", "libglib"),
          family("MPI", Tolerance.NONE, "", "libmpi libmpich"),
          family("HDF5", Tolerance.IF_PRIVATE, "", "libhdf5 libhdf5_serial"),
          family("protobuf", Tolerance.IF_PRIVATE, "", "libprotobuf"),
          family("LLVM", Tolerance.IF_PRIVATE, "", "libLLVM"),
          family("TBB", Tolerance.IF_PRIVATE, "", "libtbb"),
          family("Tcl", Tolerance.IF_PRIVATE, "Tcl_CreateInterp", ""));

  private final Target target;
  private final Binaries binaries;

  public DuplicateCollector(Target target, Binaries binaries) {
    this.target = target;
    this.binaries = binaries;
  }

  private static Family family(String name, Tolerance tolerance, String symbol, String stems) {
    return new Family(name, tolerance, symbol, List.of(stems.split(" ")));
  }

  public List<LibraryCopies> collect() {
    Map<Family, List<LoadedModule>> families = new LinkedHashMap<>();
    for (LoadedModule module : target.addressSpace().modules()) {
      familyOf(module)
          .ifPresent(it -> families.computeIfAbsent(it, key -> new ArrayList<>()).add(module));
    }
    families.values().removeIf(modules -> modules.size() < 2 || builtOnOneAnother(modules));
    return families.entrySet().stream().map(it -> describe(it.getKey(), it.getValue())).toList();
  }

  /** A library that needs its namesake is a layer on top of that, and no copy. */
  private boolean builtOnOneAnother(List<LoadedModule> modules) {
    return modules.size() == 2
        && modules.stream()
            .flatMap(it -> binaries.linkedAgainst(it).stream())
            .anyMatch(modules::contains);
  }

  private Optional<Family> familyOf(LoadedModule module) {
    String stem = Binaries.stem(module);
    Binary.Role role = binaries.role(module);
    for (Family family : FAMILIES) {
      if (role != Binary.Role.RUNTIME
          && (family.stems().contains(stem)
              || (!family.symbol().isEmpty() && module.export(family.symbol()).isPresent()))) {
        return Optional.of(family);
      }
    }
    return role == Binary.Role.LIBRARY && stem.startsWith("lib")
        ? Optional.of(family(stem, Tolerance.UNKNOWN, "", stem))
        : Optional.empty();
  }

  private LibraryCopies describe(Family family, List<LoadedModule> modules) {
    List<Copy> copies = new ArrayList<>();
    List<Crossing> crossings = new ArrayList<>();
    for (LoadedModule copy : modules) {
      List<LoadedModule> users = binaries.linkedAgainst(copy);
      copies.add(new Copy(binaries.of(copy), Binaries.vendored(copy), binaries.of(users)));
      List<LoadedModule> side = new ArrayList<>(users);
      side.addFirst(copy);
      for (LoadedModule other : modules) {
        // A need that two copies answer to says nothing of which one was meant.
        List<LoadedModule> theirs = binaries.linkedAgainst(other);
        for (LoadedModule user : side) {
          if (!other.equals(copy) && !other.equals(user) && !theirs.contains(user)) {
            binaries
                .binding(user, other)
                .map(symbol -> new Crossing(binaries.of(user), symbol, binaries.of(other)))
                .ifPresent(crossings::add);
          }
        }
      }
    }
    // LLVM's and Intel's OpenMP look for one another, whatever their names, and abort.
    boolean exclusive =
        family.equals(OPENMP)
            && modules.stream().filter(it -> it.export("__kmpc_fork_call").isPresent()).count() > 1;
    return new LibraryCopies(
        family.name(), exclusive ? Tolerance.NONE : family.tolerance(), copies, crossings);
  }
}
