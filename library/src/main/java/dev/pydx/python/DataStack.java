package dev.pydx.python;

import static dev.pydx.python.layout.Field.CHUNK_DATA;
import static dev.pydx.python.layout.Field.CHUNK_PREVIOUS;
import static dev.pydx.python.layout.Field.CHUNK_TOP;
import static dev.pydx.python.layout.Field.CODE_SLOT_COUNT;
import static dev.pydx.python.layout.Field.CODE_STACK_SIZE;
import static dev.pydx.python.layout.Field.FRAME_IS_ENTRY;
import static dev.pydx.python.layout.Field.FRAME_LOCALS;
import static dev.pydx.python.layout.Field.GENERATOR_FRAME;
import static dev.pydx.python.layout.Field.GENERATOR_HANDLED;
import static dev.pydx.python.layout.Field.HANDLED_PREVIOUS;
import static dev.pydx.python.layout.Field.THREAD_CHUNK;
import static dev.pydx.python.layout.Field.THREAD_CHUNK_TOP;
import static dev.pydx.python.layout.Field.THREAD_HANDLED;

import dev.pydx.python.Frames.Frame;
import dev.pydx.python.object.Structs;
import dev.pydx.target.MemoryFault;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Rebuilds a stack whose C stack is missing from a dump, from 3.11 on. Every running frame is
 * either in the thread's data stack, or in a generator on its stack of handled exceptions. Their
 * links join them into one run for each shim frame, and the shims' addresses put the runs in order.
 */
final class DataStack {
  private final Structs structs;
  private final Frames frames;
  private final Map<Long, Frame> running = new HashMap<>();

  DataStack(Structs structs, Frames frames) {
    this.structs = structs;
    this.frames = frames;
  }

  /** The whole stack, or nothing: with a frame missing, the order of the rest is a guess. */
  Optional<FrameChain> recover(long thread) {
    try {
      collectChunks(thread);
      collectGenerators(thread);
      return join();
    } catch (MemoryFault e) {
      return Optional.empty();
    }
  }

  /** Python/pystate.c, {@code push_chunk}: frames lie end to end; the first chunk skips a word. */
  private void collectChunks(long thread) {
    long chunk = structs.word(thread, THREAD_CHUNK);
    long top = structs.word(thread, THREAD_CHUNK_TOP);
    for (int count = 0; chunk != 0; count++) {
      long previous = structs.word(chunk, CHUNK_PREVIOUS);
      long address = structs.at(chunk, CHUNK_DATA) + (previous == 0 ? Structs.WORD : 0);
      while (address < top) {
        long code = keep(address).code().address;
        long slots =
            Integer.toUnsignedLong(structs.i32(code, CODE_SLOT_COUNT))
                + Integer.toUnsignedLong(structs.i32(code, CODE_STACK_SIZE));
        address = structs.at(address, FRAME_LOCALS) + slots * Structs.WORD;
      }
      if (address != top || count > FrameChain.MAX_FRAMES) {
        throw new MemoryFault(chunk);
      }
      chunk = previous;
      if (chunk != 0) {
        top = structs.at(chunk, CHUNK_DATA) + structs.word(chunk, CHUNK_TOP) * Structs.WORD;
      }
    }
  }

  private void collectGenerators(long thread) {
    long item = structs.word(thread, THREAD_HANDLED);
    for (int count = 0; structs.word(item, HANDLED_PREVIOUS) != 0; count++) {
      if (count > FrameChain.MAX_FRAMES) {
        throw new MemoryFault(item);
      }
      long frame = structs.at(item - structs.layout().get(GENERATOR_HANDLED), GENERATOR_FRAME);
      if (frames.isGenerator(frame)) {
        keep(frame);
      }
      item = structs.word(item, HANDLED_PREVIOUS);
    }
  }

  private Frame keep(long address) {
    Frame frame = frames.read(address);
    if (running.put(address, frame) != null || running.size() > FrameChain.MAX_FRAMES) {
      throw new MemoryFault(address);
    }
    return frame;
  }

  private Optional<FrameChain> join() {
    // A frame that is being pushed has no valid link yet, but it is incomplete and calls nothing.
    Set<Long> callers = new HashSet<>();
    for (Frame frame : running.values()) {
      if (!frames.isIncomplete(frame)) {
        for (long at = frames.previous(frame.address()); callers.add(at) && isHidden(at); ) {
          at = frames.previous(at);
        }
      }
    }
    Map<Long, List<Frame>> runs = new TreeMap<>();
    for (Frame head : running.values()) {
      if (!callers.contains(head.address()) && !frames.isIncomplete(head)) {
        List<Frame> run = runFrom(head);
        if (runs.put(frames.previous(run.getLast().address()), run) != null) {
          return Optional.empty();
        }
      }
    }
    FrameChain chain = new FrameChain();
    runs.forEach((shim, run) -> append(run, shim, chain));
    return Optional.of(chain);
  }

  /** Whether a running frame is there that is still being set up, or is a trampoline. */
  private boolean isHidden(long address) {
    Frame frame = running.get(address);
    return frame != null && frames.isIncomplete(frame);
  }

  private List<Frame> runFrom(Frame head) {
    List<Frame> run = new ArrayList<>();
    for (Frame at = head; at != null; at = running.get(frames.previous(at.address()))) {
      if (run.size() == running.size()) {
        throw new MemoryFault(at.address());
      }
      run.add(at);
    }
    return run;
  }

  private void append(List<Frame> run, long shim, FrameChain chain) {
    for (Frame frame : run) {
      if (!frames.isIncomplete(frame)) {
        chain.add(frame);
      }
      if (structs.has(FRAME_IS_ENTRY) && structs.u8(frame.address(), FRAME_IS_ENTRY) != 0) {
        chain.endNativeCall(0);
      }
    }
    chain.endNativeCall(shim);
  }
}
