package dev.pydx.python;

import dev.pydx.python.Frames.Frame;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Describes the frames of tasks. Thousands stand at the same place, and then share one list. */
final class TaskStacks {
  private final @Nullable Locals locals;
  private final Map<LongBuffer, List<PythonFrame>> known = new HashMap<>();

  TaskStacks(@Nullable Locals locals) {
    this.locals = locals;
  }

  List<PythonFrame> describe(List<Frame> frames) {
    if (locals != null) {
      return build(frames);
    }
    long[] places = new long[2 * frames.size()];
    for (int i = 0; i < frames.size(); i++) {
      places[2 * i] = frames.get(i).code().address;
      places[2 * i + 1] = frames.get(i).offset();
    }
    return known.computeIfAbsent(LongBuffer.wrap(places), key -> build(frames));
  }

  private List<PythonFrame> build(List<Frame> frames) {
    List<PythonFrame> described = new ArrayList<>(frames.size());
    for (Frame frame : frames) {
      Code code = frame.code();
      described.add(
          new PythonFrame(
              0,
              code.name,
              code.qualname,
              code.file,
              code.line(frame.offset()),
              false,
              0,
              locals == null ? Map.of() : locals.of(frame)));
    }
    return described;
  }
}
