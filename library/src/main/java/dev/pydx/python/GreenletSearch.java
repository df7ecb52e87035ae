package dev.pydx.python;

import static dev.pydx.python.layout.Field.OBJECT_TYPE;
import static dev.pydx.python.layout.Field.TYPE_SUBCLASSES;
import static dev.pydx.python.layout.Field.WEAK_REFERENT;
import static dev.pydx.target.Memory.PAGE_SIZE;

import dev.pydx.python.object.Dicts;
import dev.pydx.python.object.ObjectReader;
import dev.pydx.python.object.Structs;
import dev.pydx.target.Mapping;
import dev.pydx.target.MemoryFault;
import dev.pydx.target.Target;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;

/**
 * Finds what may be greenlets. Nothing lists them, so it searches anonymous memory for pointers to
 * their types. That needs no pause and keeps no page; {@link Greenlets} checks each hit.
 */
final class GreenletSearch {
  /** The class {@code greenlet} in an interpreter, and the release that it is from. */
  record Found(long interpreter, long type, String release, List<Long> candidates) {}

  private static final Found NOTHING = new Found(0, 0, "", List.of());
  private static final int MAX_TYPES = 10_000;
  private static final int BLOCK = 1 << 18;
  private static final long MAX_BYTES = 32L << 30;

  private final Target target;
  private final Binding binding;
  private final ObjectReader objects;
  private final Structs structs;
  private final TaskNotes notes;
  private final List<Long> candidates = new ArrayList<>();
  private final byte[] bytes = new byte[BLOCK];
  private final long[] words = new long[BLOCK / Structs.WORD];
  private final LongBuffer view =
      ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();

  GreenletSearch(Target target, Binding binding, TaskNotes notes) {
    this.target = target;
    this.binding = binding;
    this.objects = binding.objects();
    this.structs = objects.structs();
    this.notes = notes;
  }

  /** greenlet supports one interpreter in a process. */
  Found run() {
    try {
      for (long interpreter : binding.interpreters()) {
        long type = objects.global(interpreter, "greenlet", "greenlet");
        long version = type == 0 ? 0 : objects.global(interpreter, "greenlet", "__version__");
        if (version != 0) {
          String release = objects.strings().text(version, TaskScope.MAX_NAME);
          if (release.startsWith("0.") || release.startsWith("1.")) {
            notes.add("greenlets are left out: greenlet " + release + " is too old");
            return NOTHING;
          }
          search(family(type));
          return new Found(interpreter, type, release, candidates);
        }
      }
    } catch (MemoryFault e) {
      notes.add("greenlets could not be looked for: " + e.getMessage());
    }
    return NOTHING;
  }

  /** A type and all that derive from it, sorted. */
  private long[] family(long base) {
    List<Long> family = new ArrayList<>(List.of(base));
    for (int i = 0; i < family.size() && family.size() < MAX_TYPES; i++) {
      long subclasses = structs.word(family.get(i), TYPE_SUBCLASSES);
      if (subclasses != 0) {
        for (Dicts.Item item : objects.dicts().items(subclasses, MAX_TYPES)) {
          long type = structs.word(item.value(), WEAK_REFERENT);
          if (objects.types().derives(type, base) && !family.contains(type)) {
            family.add(type);
          }
        }
      }
    }
    return family.stream().mapToLong(Long::longValue).sorted().toArray();
  }

  private void search(long[] types) {
    List<Mapping> mappings = new ArrayList<>(target.addressSpace().mappings());
    mappings.removeIf(mapping -> !mapping.writable() || !mapping.isAnonymous());
    mappings.sort(Comparator.comparingLong(mapping -> mapping.end() - mapping.start()));
    long budget = MAX_BYTES;
    for (Mapping mapping : mappings) {
      long size = mapping.end() - mapping.start();
      if (size < 0 || size > budget) {
        notes.add("a mapping is too large to be searched for greenlets");
        continue;
      }
      budget -= size;
      search(mapping.start(), target.pagesInUse(mapping.start(), (int) (size / PAGE_SIZE)), types);
    }
    if (candidates.size() == TaskScope.MAX_TASKS) {
      notes.add("only the first " + TaskScope.MAX_TASKS + " greenlets are read");
    }
    candidates.sort(null);
  }

  private void search(long base, BitSet pages, long[] types) {
    for (int page = pages.nextSetBit(0); page >= 0; ) {
      int count = pages.get(page, page + BLOCK / PAGE_SIZE).nextClearBit(0);
      long start = base + (long) page * PAGE_SIZE;
      int read = target.memory().readSome(start, bytes, 0, count * PAGE_SIZE) / Structs.WORD;
      view.get(0, words, 0, read);
      match(read, start, types);

      // A page that a dump lacks is passed over.
      page = pages.nextSetBit(page + Math.min(count, read * Structs.WORD / PAGE_SIZE + 1));
    }
  }

  private void match(int count, long start, long[] types) {
    long lowest = types[0];
    long highest = types[types.length - 1];
    for (int i = 0; i < count; i++) {
      long word = words[i];
      if (word >= lowest
          && word <= highest
          && Arrays.binarySearch(types, word) >= 0
          && candidates.size() < TaskScope.MAX_TASKS) {
        candidates.add(start + (long) i * Structs.WORD - structs.layout().get(OBJECT_TYPE));
      }
    }
  }
}
