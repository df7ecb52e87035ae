package dev.pydx.target.core;

import dev.pydx.binary.Bytes;
import dev.pydx.target.FileRoot;
import dev.pydx.target.LoadedModule;
import dev.pydx.target.Memory;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Looks for the program of a core that has lost both records of its path: the notes and the top of
 * the stack. It is likely to be in a "bin" folder beside the "lib" folder of one of its libraries,
 * or on the PATH.
 */
final class LostProgram {
  private static final List<String> SYSTEM_FOLDERS = List.of("/usr/bin", "/usr/local/bin");
  private static final int MAX_FOLDERS = 32;

  private LostProgram() {}

  /** The path of a file with the program's size and first page. */
  static Optional<String> find(
      LoadedModule program, Memory memory, Collection<String> libraries, FileRoot root) {
    // Linkers put the section headers last, so the header tells the size of the file.
    long size = program.elf().sectionTableEnd();
    Bytes page = memory.readUpTo(program.start(), Memory.PAGE_SIZE);
    for (String folder : folders(libraries)) {
      File[] files = root.directory(folder).map(Path::toFile).map(File::listFiles).orElse(null);
      for (File file : files == null ? new File[0] : files) {
        if (size > 0 && file.length() == size && startsWith(file, page)) {
          return Optional.of(folder + "/" + file.getName());
        }
      }
    }
    return Optional.empty();
  }

  private static Set<String> folders(Collection<String> libraries) {
    Set<String> folders = new LinkedHashSet<>();
    for (String path : libraries) {
      int lib = path.indexOf("/lib", 1);
      for (; lib > 0 && folders.size() < MAX_FOLDERS; lib = path.indexOf("/lib", lib + 1)) {
        folders.add(path.substring(0, lib) + "/bin");
      }
    }
    folders.addAll(SYSTEM_FOLDERS);
    String searched = System.getenv("PATH");
    if (searched != null) {
      folders.addAll(List.of(searched.split(File.pathSeparator)));
    }
    return folders;
  }

  private static boolean startsWith(File file, Bytes page) {
    if (!file.isFile() || Files.isSymbolicLink(file.toPath())) {
      return false;
    }
    try (InputStream in = new FileInputStream(file)) {
      return Arrays.equals(in.readNBytes((int) page.size()), page.toArray());
    } catch (IOException e) {
      return false;
    }
  }
}
