package dev.pydx.target;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Optional;

/**
 * A target's own view of the file system. Paths that a target names are untrusted: they resolve
 * inside its root, symbolic links and ".." included, and never to a device or a pipe.
 */
public final class FileRoot {
  private static final int MAX_LINKS = 40;

  private final Path root;
  private final Optional<String> workingDirectory;

  /** Without a working directory, given as the target names it, no relative path resolves. */
  public FileRoot(Path root, Optional<String> workingDirectory) {
    this.root = root;
    this.workingDirectory = workingDirectory;
  }

  public Optional<Path> file(String path) {
    return resolve(path).filter(Files::isRegularFile);
  }

  public Optional<Path> directory(String path) {
    return resolve(path).filter(Files::isDirectory);
  }

  private Optional<Path> resolve(String path) {
    if (!path.startsWith("/") && workingDirectory.isEmpty()) {
      return Optional.empty();
    }
    try {
      return follow(path.startsWith("/") ? path : workingDirectory.orElseThrow() + "/" + path);
    } catch (IOException | InvalidPathException e) {
      return Optional.empty();
    }
  }

  private Optional<Path> follow(String path) throws IOException {
    Deque<String> names = new ArrayDeque<>(Arrays.asList(path.split("/")));
    Deque<Path> parents = new ArrayDeque<>();
    Path current = root;
    int links = 0;
    while (!names.isEmpty()) {
      String name = names.pop();
      if (name.equals("..")) {
        current = parents.isEmpty() ? root : parents.pop();
      } else if (!name.isEmpty() && !name.equals(".")) {
        Path next = current.resolve(name);
        if (Files.isSymbolicLink(next)) {
          if (++links > MAX_LINKS) {
            return Optional.empty();
          }
          String link = Files.readSymbolicLink(next).toString();
          Arrays.asList(link.split("/")).reversed().forEach(names::push);
          if (link.startsWith("/")) {
            parents.clear();
            current = root;
          }
        } else if (Files.exists(next, LinkOption.NOFOLLOW_LINKS)) {
          parents.push(current);
          current = next;
        } else {
          return Optional.empty();
        }
      }
    }
    return Optional.of(current);
  }
}
