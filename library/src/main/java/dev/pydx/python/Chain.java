package dev.pydx.python;

import dev.pydx.python.layout.Field;
import dev.pydx.python.object.Structs;
import dev.pydx.target.MemoryFault;
import dev.pydx.target.WalkEnd;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;

/** The nodes of a linked list in target memory, and why the walk along it ended. */
record Chain(List<Long> nodes, WalkEnd end) {
  private static final int MAX_NODES = 100_000;

  /** Starts at the pointer stored at {@code head}, and ends before a node that is not sound. */
  private static Chain walk(Structs structs, long head, Field next, LongPredicate sound) {
    Set<Long> nodes = new LinkedHashSet<>();
    WalkEnd end = WalkEnd.COMPLETE;
    try {
      long node = structs.memory().i64(head);
      while (node != 0 && end == WalkEnd.COMPLETE) {
        long following = structs.word(node, next);
        if (!sound.test(node)) {
          end = WalkEnd.UNREADABLE;
        } else if (nodes.size() == MAX_NODES) {
          end = WalkEnd.LIMIT;
        } else if (!nodes.add(node)) {
          end = WalkEnd.CYCLE;
        }
        node = following;
      }
    } catch (MemoryFault e) {
      end = WalkEnd.UNREADABLE;
    }
    return new Chain(List.copyOf(nodes), end);
  }

  /** The interpreters, newest first. A scan finds no {@code head} (0) where there are none. */
  static Chain ofInterpreters(Structs structs, long head) {
    return head == 0
        ? new Chain(List.of(), WalkEnd.COMPLETE)
        : walk(structs, head, Field.INTERPRETER_NEXT, node -> node % Structs.WORD == 0);
  }

  /** An interpreter's thread states, newest first. */
  static Chain ofThreads(Structs structs, long interpreter) {
    return walk(
        structs,
        structs.at(interpreter, Field.INTERPRETER_THREADS),
        Field.THREAD_NEXT,
        node -> structs.word(node, Field.THREAD_INTERPRETER) == interpreter);
  }
}
