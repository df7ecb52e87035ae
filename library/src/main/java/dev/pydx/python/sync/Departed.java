package dev.pydx.python.sync;

import dev.pydx.python.FrameReader;
import dev.pydx.python.layout.Field;
import dev.pydx.python.object.ObjectReader;
import dev.pydx.python.object.Sets;
import dev.pydx.python.object.Structs;
import dev.pydx.target.MemoryFault;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The {@code threading.Thread} objects whose threads the process does not have. Those that a fork
 * left behind are never freed, and {@code threading._dangling} refers to every one that is not.
 */
final class Departed {
  /** {@code id} is the system's, as the process itself saw it. */
  record Gone(long ident, int id, Holder.State state) {}

  private final List<Gone> all = new ArrayList<>();

  /** {@code forkedPid} is the process's own idea of its id, and 0 unless it is a forked child. */
  Departed(FrameReader reader, Primitives primitives, int forkedPid) {
    ObjectReader objects = reader.objects();
    Structs structs = objects.structs();
    try {
      Set<Long> active = new HashSet<>(Threads.active(reader));
      long weakSet = objects.global(reader.interpreter(), "threading", "_dangling");
      long set = primitives.attribute(weakSet, "data");
      for (long reference : set == 0 ? List.<Long>of() : Sets.members(structs, set)) {
        long thread = structs.word(reference, Field.WEAK_REFERENT);
        if (!active.contains(thread)) {
          add(primitives, thread, forkedPid);
        }
      }
    } catch (MemoryFault e) {
      // Those that were read stand.
    }
  }

  private void add(Primitives primitives, long thread, int forkedPid) {
    long ident = primitives.integer(primitives.attribute(thread, "_ident"));
    int id = (int) primitives.integer(primitives.attribute(thread, "_native_id"));
    if (ident != 0) {
      // Thread.run deletes its target when it ends; an id below the child's was given out earlier.
      boolean left = id < forkedPid && primitives.attribute(thread, "_target") != 0;
      all.add(new Gone(ident, id, left ? Holder.State.BEFORE_FORK : Holder.State.EXITED));
    }
  }

  /** Idents are used again, so there may be several: the last to start is the likeliest. */
  Optional<Gone> withIdent(long ident) {
    Gone found = null;
    for (Gone gone : all) {
      found = gone.ident == ident && (found == null || gone.id > found.id) ? gone : found;
    }
    return Optional.ofNullable(found);
  }

  List<Gone> that(Holder.State state) {
    List<Gone> found = new ArrayList<>();
    for (Gone gone : all) {
      if (gone.state == state) {
        found.add(gone);
      }
    }
    return found;
  }
}
