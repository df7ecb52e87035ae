package dev.pydx.target;

import dev.pydx.binary.ByteSource;
import dev.pydx.binary.Bytes;
import dev.pydx.binary.FileSource;
import dev.pydx.binary.FormatException;
import dev.pydx.binary.elf.ElfFile;
import dev.pydx.binary.elf.Segment;
import dev.pydx.target.LoadedModule.Origin;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds the modules among a target's mappings, and the file of each. It reads a few pages of each
 * and leaves their tables for later. It owns the open files.
 */
public final class ModuleLoader implements AutoCloseable {
  /**
   * How the search for a module's file ended.
   *
   * @param file the best candidate; empty if there was none that could be opened
   */
  public record Outcome(String path, Optional<Path> file, BinaryMatch match) {}

  private record Candidate(Path path, BinaryMatch match, Optional<Image> image) {}

  private record Image(ElfFile elf, Placement placement) {}

  /** A module whose file fits, but is yet to be shown to be the one. */
  private record Doubt(int module, int outcome, Image image) {}

  private final Memory memory;
  private final Function<Mapping, List<Path>> candidates;
  private final boolean dump;
  private final Map<Long, ByteSource> carried;
  private final List<FileSource> files = new ArrayList<>();
  private final List<Outcome> outcomes = new ArrayList<>();

  /**
   * For a live process, where a file that is still in place needs only a light check. {@code
   * candidates} gives the files that may be behind a module's first mapping, best first.
   */
  public ModuleLoader(Memory memory, Function<Mapping, List<Path>> candidates) {
    this(memory, candidates, false, Map.of());
  }

  private ModuleLoader(
      Memory memory,
      Function<Mapping, List<Path>> candidates,
      boolean dump,
      Map<Long, ByteSource> carried) {
    this.memory = memory;
    this.candidates = candidates;
    this.dump = dump;
    this.carried = carried;
  }

  /** For a dump, where any file may have changed. {@code memory} holds only what was dumped. */
  public static ModuleLoader forDump(Memory memory, Function<Mapping, List<Path>> candidates) {
    return forCapture(memory, Map.of(), candidates);
  }

  /** For a dump that carries files, by the addresses at which their modules start. */
  public static ModuleLoader forCapture(
      Memory memory, Map<Long, ByteSource> carried, Function<Mapping, List<Path>> candidates) {
    return new ModuleLoader(memory, candidates, true, carried);
  }

  public AddressSpace load(List<Mapping> mappings) {
    AddressSpace space = new AddressSpace(mappings, List.of());
    List<LoadedModule> modules = new ArrayList<>();
    List<Doubt> doubts = new ArrayList<>();
    outcomes.clear();
    for (int i = 0; i < mappings.size(); i++) {
      Mapping mapping = mappings.get(i);
      boolean inLast = !modules.isEmpty() && modules.getLast().contains(mapping.start());
      if (!inLast && mayStartModule(mappings, i)) {
        load(space, i, modules, doubts);
      }
    }
    settle(doubts, modules);
    return new AddressSpace(mappings, List.copyOf(modules));
  }

  /** One entry for each module of the last {@link #load}, but the vDSO, which has no file. */
  public List<Outcome> outcomes() {
    return List.copyOf(outcomes);
  }

  /** Rules out most data files unread, and devices, which a read may disturb. */
  private boolean mayStartModule(List<Mapping> mappings, int index) {
    Mapping first = mappings.get(index);
    String path = first.path();
    boolean device =
        path.startsWith("/sys/") || (path.startsWith("/dev/") && !path.startsWith("/dev/shm/"));
    // A dump may know a binary by less than its path.
    boolean named = first.isFile() || (dump && !path.isEmpty() && !path.startsWith("["));
    if (first.offset() != 0 || !first.readable() || device || !named) {
      return path.equals(Mapping.VDSO);
    }
    boolean more = false;
    // The next mapping is nameless if the program has moved its code to huge pages.
    for (int i = index + 1; i <= index + 2 && i < mappings.size(); i++) {
      more |= mappings.get(i).path().equals(path);
    }
    return more || first.executable();
  }

  private void load(AddressSpace space, int index, List<LoadedModule> modules, List<Doubt> doubts) {
    Mapping first = space.mappings().get(index);
    ByteSource brought = carried.get(first.start());
    Optional<Image> image = brought == null ? Optional.empty() : place(brought, first, space);
    if (image.isPresent()) {
      modules.add(module(first.path(), image.get(), Origin.FILE));
      return;
    }
    Bytes page = firstPage(first);
    if (page.size() > 0 && !ElfFile.hasMagic(page)) {
      return;
    }
    ElfFile headers = headers(page);
    Placement placement =
        headers == null ? null : Placement.of(headers.segments(), first, space).orElse(null);
    if (placement == null) {
      // A file that is overwritten while it is loaded shows headers that are not its own.
      headers = null;
      placement = Placement.infer(space.mappings(), index).orElse(null);
    }
    if (placement == null) {
      return;
    }
    if (!first.path().equals(Mapping.VDSO)) {
      Candidate best = bestCandidate(first, page, headers, space);
      outcomes.add(
          best == null
              ? new Outcome(first.path(), Optional.empty(), BinaryMatch.DIFFERENT)
              : new Outcome(first.path(), Optional.of(best.path()), best.match()));
      if (best != null && best.image().isPresent()) {
        if (best.match().proven()) {
          modules.add(module(first.path(), best.image().get(), Origin.FILE));
          return;
        }
        doubts.add(new Doubt(modules.size(), outcomes.size() - 1, best.image().get()));
      }
    }
    List<Segment> segments = headers != null ? headers.segments() : placement.loads();
    MemoryImage source = new MemoryImage(memory, placement.bias(), placement.loads());
    ElfFile elf = ElfFile.loaded(source, segments, placement.bias());
    modules.add(module(first.path(), new Image(elf, placement), Origin.MEMORY));
  }

  /** Empty if it cannot be read. A core has zeros for a page that its file no longer had. */
  private Bytes firstPage(Mapping first) {
    byte[] page = new byte[Memory.PAGE_SIZE];
    boolean whole = memory.readSome(first.start(), page, 0, page.length) == page.length;
    return whole && !Arrays.equals(page, new byte[page.length]) ? Bytes.of(page) : Bytes.EMPTY;
  }

  /** Null also if the program headers lie beyond the first page, where patchelf may put them. */
  private static @Nullable ElfFile headers(Bytes page) {
    try {
      return page.size() == 0 ? null : ElfFile.open(page);
    } catch (FormatException e) {
      return null;
    }
  }

  private @Nullable Candidate bestCandidate(
      Mapping first, Bytes page, @Nullable ElfFile headers, AddressSpace space) {
    Candidate best = null;
    for (Path path : candidates.apply(first)) {
      FileSource file;
      try {
        file = new FileSource(path);
      } catch (IOException e) {
        continue;
      }
      Optional<Image> image = place(file, first, space);
      BinaryMatch match =
          image.isEmpty() ? BinaryMatch.DIFFERENT : match(image.get(), first, page, headers);
      if (match == BinaryMatch.DIFFERENT) {
        file.close();
        image = Optional.empty();
      } else {
        files.add(file);
      }
      if (best == null || match.compareTo(best.match()) < 0) {
        best = new Candidate(path, match, image);
      }
      if (match.proven()) {
        break;
      }
    }
    return best;
  }

  private static Optional<Image> place(ByteSource file, Mapping first, AddressSpace space) {
    try {
      ElfFile elf = ElfFile.open(file);
      Optional<Placement> placement = Placement.of(elf.segments(), first, space);
      return placement.isPresent() && elf.holdsAllSegments()
          ? Optional.of(new Image(elf, placement.get()))
          : Optional.empty();
    } catch (FormatException e) {
      return Optional.empty();
    }
  }

  private BinaryMatch match(Image image, Mapping first, Bytes page, @Nullable ElfFile headers) {
    ElfFile elf = image.elf();
    Optional<String> buildId = headers == null ? Optional.empty() : headers.buildId();
    if (headers != null && buildId.isPresent()) {
      // A stripped copy will do; a debug file or a patched copy has the id but other segments.
      return buildId.equals(elf.buildId()) && elf.loadsLike(headers)
          ? BinaryMatch.SAME_BUILD_ID
          : BinaryMatch.DIFFERENT;
    }
    if (page.size() > 0 && !startsWith(elf, page, image.placement().loads().getFirst())) {
      return BinaryMatch.DIFFERENT;
    }
    if (page.size() > 0 && !dump && !first.deleted()) {
      return BinaryMatch.SAME_CONTENTS;
    }
    BinaryMatch rest = new ImageComparison(memory, elf, image.placement()).compare();
    return rest == BinaryMatch.UNPROVEN && page.size() > 0 ? BinaryMatch.SAME_CONTENTS : rest;
  }

  private static boolean startsWith(ElfFile elf, Bytes page, Segment firstLoad) {
    // patchelf makes the first segment writable, and the loader may then write to that page.
    long length = firstLoad.writable() ? ElfFile.HEADER_SIZE : page.size();
    length = Math.min(length, elf.source().size());
    try {
      return Arrays.equals(
          elf.source().slice(0, length).toArray(), page.slice(0, length).toArray());
    } catch (FormatException e) {
      return false;
    }
  }

  private void settle(List<Doubt> doubts, List<LoadedModule> modules) {
    if (doubts.isEmpty()) {
      return;
    }
    ImportWitnesses witnesses = new ImportWitnesses(memory, modules);
    for (Doubt doubt : doubts) {
      if (witnesses.vouchFor(doubt.image().elf(), doubt.image().placement())) {
        Outcome old = outcomes.get(doubt.outcome());
        outcomes.set(
            doubt.outcome(), new Outcome(old.path(), old.file(), BinaryMatch.SAME_CONTENTS));
        modules.set(doubt.module(), module(old.path(), doubt.image(), Origin.FILE));
      }
    }
  }

  private static LoadedModule module(String path, Image image, Origin origin) {
    Placement at = image.placement();
    return new LoadedModule(path, at.start(), at.end(), at.bias(), image.elf(), origin);
  }

  @Override
  public void close() {
    for (FileSource file : files) {
      file.close();
    }
  }
}
