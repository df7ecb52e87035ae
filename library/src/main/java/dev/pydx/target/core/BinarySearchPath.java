package dev.pydx.target.core;

import dev.pydx.target.FileRoot;
import dev.pydx.target.Mapping;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Where a dumped binary may be now: in the sysroot by path, there by name, or where it was. */
final class BinarySearchPath implements Function<Mapping, List<Path>> {
  private final Optional<FileRoot> sysroot;

  BinarySearchPath(Optional<FileRoot> sysroot) {
    this.sysroot = sysroot;
  }

  @Override
  public List<Path> apply(Mapping mapping) {
    String path = mapping.path();
    List<Path> found = new ArrayList<>();
    if (sysroot.isPresent()) {
      sysroot.get().file(path).ifPresent(found::add);
      sysroot.get().file("/" + path.substring(path.lastIndexOf('/') + 1)).ifPresent(found::add);
    }
    try {
      if (mapping.isFile() && Files.isRegularFile(Path.of(path))) {
        found.add(Path.of(path));
      }
    } catch (InvalidPathException e) {
      // This system has no such name, so it has no such file.
    }
    return found;
  }
}
