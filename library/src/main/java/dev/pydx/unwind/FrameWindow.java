package dev.pydx.unwind;

import dev.pydx.target.WalkEnd;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;

/** Collects the frames of a walk, and keeps the two ends of a stack that is very deep. */
final class FrameWindow {
  private static final int INNERMOST = 12_000;
  private static final int OUTERMOST = 2_000;

  private final List<NativeFrame> frames = new ArrayList<>();
  private final Deque<Frame> outermost = new ArrayDeque<>();
  private int omitted;

  void add(Frame frame) {
    if (frames.size() < INNERMOST) {
      frames.add(frame.toNativeFrame());
      return;
    }
    if (outermost.size() == OUTERMOST) {
      outermost.removeFirst();
      omitted++;
    }
    outermost.addLast(frame);
  }

  NativeStack finish(WalkEnd end) {
    for (Frame frame : outermost) {
      frames.add(frame.toNativeFrame());
    }
    int omittedAt = omitted == 0 ? 0 : INNERMOST;
    return new NativeStack(Collections.unmodifiableList(frames), omittedAt, omitted, end);
  }
}
