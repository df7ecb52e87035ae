package dev.pydx.target.core;

import dev.pydx.target.FileRoot;
import dev.pydx.target.Mapping;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Where a dumped binary may be now: in the sysroot by path, there by name, or where it was. */
final class BinarySearchPath implements Function<Mapping, List<Path>> {
  private static final int MAX_GUESSES = 1000;

  private final Optional<Path> sysroot;

  BinarySearchPath(Optional<Path> sysroot) {
    this.sysroot = sysroot;
  }

  @Override
  public List<Path> apply(Mapping mapping) {
    String path = mapping.path();
    List<Path> found = new ArrayList<>();
    if (sysroot.isPresent()) {
      FileRoot root = new FileRoot(sysroot.get(), Optional.empty());
      root.file(path).ifPresent(found::add);
      for (String name : names(path, sysroot.get())) {
        root.file("/" + name).ifPresent(found::add);
      }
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

  /** A binary whose path is lost may be any file in the folder: its contents will tell. */
  private static List<String> names(String path, Path folder) {
    if (path.startsWith("/")) {
      return List.of(path.substring(path.lastIndexOf('/') + 1));
    }
    String[] all = folder.toFile().list();
    return all == null ? List.of() : Arrays.stream(all).sorted().limit(MAX_GUESSES).toList();
  }
}
