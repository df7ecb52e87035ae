package dev.pydx.stack;

import dev.pydx.python.PythonFrame;
import dev.pydx.python.PythonRuntime;
import dev.pydx.unwind.NativeFrame;

/** An entry of a merged stack, not yet given names or source text. */
public sealed interface MergedFrame {
  record Python(PythonRuntime runtime, long interpreter, PythonFrame frame)
      implements MergedFrame {}

  record Native(NativeFrame frame) implements MergedFrame {}

  record Gap(int omitted) implements MergedFrame {}
}
