package dev.pydx.unwind;

import dev.pydx.binary.ByteSource;
import dev.pydx.binary.Bytes;
import dev.pydx.binary.Cursor;
import dev.pydx.binary.FileSource;
import dev.pydx.binary.FormatException;
import dev.pydx.binary.elf.ElfFile;
import dev.pydx.binary.elf.Note;
import dev.pydx.binary.elf.Section;
import dev.pydx.target.FileRoot;
import dev.pydx.target.Limitation;
import dev.pydx.target.LoadedModule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Finds separate debug files, and accepts only those that belong to the very build that is loaded
 * (gdb manual, "Separate Debug Files"). It owns the files that it opens.
 */
final class DebugFiles implements AutoCloseable {
  private static final String SYSTEM_FOLDER = "/usr/lib/debug";
  private static final int CRC_CHUNK = 1 << 16;

  /** A place to look: a path in the target's root, or else on this machine. */
  private record Place(String path, boolean inTarget) {}

  /** What proves a file to be the right one. */
  private record Identity(Optional<String> buildId, OptionalInt crc) {}

  private final FileRoot root;
  private final List<Path> folders;
  private final Map<LoadedModule, Optional<DebugFile>> found = new HashMap<>();
  private final Map<LoadedModule, DebugFile> own = new HashMap<>();
  private final List<ByteSource> open = new ArrayList<>();
  private final Set<String> problems = new LinkedHashSet<>();

  DebugFiles(FileRoot root, List<Path> folders) {
    this.root = root;
    this.folders = List.copyOf(folders);
  }

  /** The module's own file. */
  DebugFile own(LoadedModule module) {
    DebugFile file = own.get(module);
    if (file == null) {
      file = new DebugFile(module.path(), true, module.elf());
      own.put(module, file);
    }
    return file;
  }

  /** The file that holds what was stripped from a module. */
  Optional<DebugFile> separate(LoadedModule module) {
    Optional<DebugFile> file = found.get(module);
    if (file == null) {
      file = search(module);
      found.put(module, file);
    }
    return file;
  }

  /** The file into which dwz moved what {@code file} shares with others. */
  Optional<DebugFile> supplement(DebugFile file) {
    Bytes link = section(file.elf(), ".gnu_debugaltlink");
    Cursor in = new Cursor(link, 0);
    String path = in.cString();
    if (!in.hasRemaining()) {
      return Optional.empty();
    }
    String id = HexFormat.of().formatHex(link.from(in.position()).toArray());
    List<Place> places = placesById(id);
    boolean absolute = path.startsWith("/");
    places.add(
        new Place(absolute ? path : folderOf(file.path()) + path, absolute || file.inTarget()));
    for (Path folder : folders) {
      places.add(new Place(folder + "/" + baseName(path), false));
      places.add(new Place(folder + "/.dwz/" + baseName(path), false));
    }
    Optional<DebugFile> supplement =
        first(places, new Identity(Optional.of(id), OptionalInt.empty()), file.path());
    if (supplement.isEmpty()) {
      problems.add(
          file.path() + " needs " + path + " to name inlined calls; pass its folder to --symbols");
    }
    return supplement;
  }

  List<Limitation> limitations() {
    List<Limitation> limitations = new ArrayList<>();
    for (String problem : problems) {
      limitations.add(new Limitation(Symbolizer.TOPIC, problem));
    }
    return limitations;
  }

  private Optional<DebugFile> search(LoadedModule module) {
    Optional<String> id = buildId(module.elf());
    List<Place> places = id.isPresent() ? placesById(id.get()) : new ArrayList<>();
    Bytes link = section(module.elf(), ".gnu_debuglink");
    OptionalInt crc = OptionalInt.empty();
    if (link.size() > Integer.BYTES) {
      crc = OptionalInt.of(link.i32(link.size() - Integer.BYTES));
      addPlacesByName(places, folderOf(module.path()), baseName(link.cString(0)));
    }
    if (id.isPresent()) {
      for (Path folder : folders) {
        places.add(new Place(folder + "/" + module.fileName() + ".debug", false));
        places.add(new Place(folder + "/" + module.fileName(), false));
      }
    }
    return first(places, new Identity(id, crc), module.path());
  }

  private List<Place> placesById(String id) {
    List<Place> places = new ArrayList<>();
    if (id.length() > 2) {
      String path = "/.build-id/" + id.substring(0, 2) + "/" + id.substring(2) + ".debug";
      for (Path folder : folders) {
        places.add(new Place(folder + path, false));
      }
      places.add(new Place(SYSTEM_FOLDER + path, true));
    }
    return places;
  }

  private void addPlacesByName(List<Place> places, String moduleFolder, String name) {
    for (Path folder : folders) {
      places.add(new Place(folder + "/" + name, false));
      if (!moduleFolder.contains("/../")) {
        places.add(new Place(folder + moduleFolder + name, false));
      }
    }
    places.add(new Place(moduleFolder + name, true));
    places.add(new Place(moduleFolder + ".debug/" + name, true));
    places.add(new Place(SYSTEM_FOLDER + moduleFolder + name, true));
  }

  /** A file that does not match is worth a word only if no later one does. */
  private Optional<DebugFile> first(List<Place> places, Identity identity, String owner) {
    List<String> refusals = new ArrayList<>();
    for (Place place : places) {
      try {
        ByteSource source = place.inTarget() && place.path().equals(owner) ? null : open(place);
        if (source == null) {
          continue;
        }
        ElfFile elf = keepIfMatching(source, identity);
        if (elf == null) {
          refusals.add(place.path() + " is not from the same build as " + owner);
        } else if (elf.symbolTable().size() > 0 || hasDwarf(elf)) {
          return Optional.of(new DebugFile(place.path(), place.inTarget(), elf));
        }
      } catch (IOException | FormatException e) {
        refusals.add(place.path() + " cannot be read as the debug file of " + owner);
      }
    }
    for (String refusal : refusals) {
      problems.add(refusal + ", and was not used; pass the right file's folder to --symbols");
    }
    return Optional.empty();
  }

  private static boolean hasDwarf(ElfFile elf) {
    for (Section section : elf.sections()) {
      if (section.name().startsWith(".debug_") || section.name().startsWith(".zdebug_")) {
        return true;
      }
    }
    return false;
  }

  private @Nullable ByteSource open(Place place) throws IOException {
    if (place.inTarget()) {
      return root.open(place.path()).orElse(null);
    }
    try {
      Path path = Path.of(place.path());
      return Files.isRegularFile(path) ? new FileSource(path) : null;
    } catch (InvalidPathException e) {
      return null;
    }
  }

  /** A build id settles the matter without reading the whole file, and survives compressing it. */
  private @Nullable ElfFile keepIfMatching(ByteSource source, Identity wanted) {
    open.add(source);
    ElfFile elf = ElfFile.open(source);
    Optional<String> id = buildId(elf);
    boolean matches =
        (id.isPresent() && wanted.buildId().isPresent())
            ? id.equals(wanted.buildId())
            : wanted.crc().isPresent() && wanted.crc().getAsInt() == crc(source);
    return matches ? elf : null;
  }

  /** A debug file's program headers may be those of the binary, and so point at nothing. */
  private static Optional<String> buildId(ElfFile elf) {
    List<Note> notes = Note.readAll(section(elf, ".note.gnu.build-id"), Integer.BYTES);
    return notes.isEmpty()
        ? elf.buildId()
        : Optional.of(HexFormat.of().formatHex(notes.getFirst().data().toArray()));
  }

  private static int crc(ByteSource source) {
    CRC32 crc = new CRC32();
    for (long at = 0; at < source.size(); at += CRC_CHUNK) {
      crc.update(source.slice(at, Math.min(CRC_CHUNK, source.size() - at)).toArray());
    }
    return (int) crc.getValue();
  }

  private static Bytes section(ElfFile elf, String name) {
    Optional<Section> section = elf.section(name);
    return section.isPresent() ? elf.data(section.get()) : Bytes.EMPTY;
  }

  private static String folderOf(String path) {
    return path.substring(0, path.lastIndexOf('/') + 1);
  }

  private static String baseName(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  @Override
  public void close() {
    for (ByteSource source : open) {
      source.close();
    }
  }
}
