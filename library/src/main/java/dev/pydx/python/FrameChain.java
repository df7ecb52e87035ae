package dev.pydx.python;

import dev.pydx.python.Frames.Frame;
import dev.pydx.target.WalkEnd;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Function;

/** The frames of one thread as a walk finds them, innermost first, and how the walk ended. */
final class FrameChain {
  static final int MAX_FRAMES = 100_000;

  private static final class Link {
    final Frame frame;
    boolean entry;
    long anchor;

    Link(Frame frame) {
      this.frame = frame;
    }
  }

  private final List<Link> links = new ArrayList<>();
  private WalkEnd end = WalkEnd.COMPLETE;
  private int cycleStart = Integer.MAX_VALUE;

  void add(Frame frame) {
    links.add(new Link(frame));
  }

  /** Ends a native call of the evaluation loop. One that has no frame to show leaves no trace. */
  void endNativeCall(long anchor) {
    if (!links.isEmpty() && !links.getLast().entry) {
      links.getLast().entry = true;
      links.getLast().anchor = anchor;
    }
  }

  void anchor(int index, long anchor) {
    links.get(index).anchor = anchor;
  }

  /** Ends the walk early. If it went round a cycle, only the first lap is kept. */
  void stop(WalkEnd reason) {
    end = reason;
    Map<Long, Integer> seen = new HashMap<>();
    for (int i = 0; i < links.size(); i++) {
      Integer first = seen.putIfAbsent(links.get(i).frame.address(), i);
      if (first != null) {
        cycleStart = first;
        links.subList(i, links.size()).clear();
        end = WalkEnd.CYCLE;
      }
    }
  }

  /** Ends a walk that has come back to where it was when it had found {@code start} frames. */
  void closeAt(int start) {
    cycleStart = start;
    stop(WalkEnd.CYCLE);
  }

  /** The index of the frame that the last one names as its caller, if it does name one of them. */
  OptionalInt cycleStart() {
    return cycleStart < links.size() ? OptionalInt.of(cycleStart) : OptionalInt.empty();
  }

  WalkEnd end() {
    return end;
  }

  int size() {
    return links.size();
  }

  /** An address in the C stack of the thread that runs these frames, or 0. */
  long innermostAnchor() {
    for (Link link : links) {
      if (link.entry) {
        return link.anchor;
      }
    }
    return 0;
  }

  List<Frame> frames() {
    return links.stream().map(link -> link.frame).toList();
  }

  boolean contains(long frame) {
    return links.stream().anyMatch(link -> link.frame.address() == frame);
  }

  List<PythonFrame> describe(Function<Frame, Map<String, String>> locals) {
    List<PythonFrame> frames = new ArrayList<>(links.size());
    for (Link link : links) {
      Code code = link.frame.code();
      frames.add(
          new PythonFrame(
              link.frame.address(),
              code.name,
              code.qualname,
              code.file,
              code.line(link.frame.offset()),
              link.entry,
              link.anchor,
              locals.apply(link.frame)));
    }
    return frames;
  }
}
