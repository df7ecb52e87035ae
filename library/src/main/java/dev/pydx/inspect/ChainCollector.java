package dev.pydx.inspect;

import dev.pydx.evidence.Binary;
import dev.pydx.evidence.Call;
import dev.pydx.evidence.CallChain;
import dev.pydx.inspect.binaries.Binaries;
import dev.pydx.report.Frame;
import dev.pydx.report.Names;
import dev.pydx.stack.MergedFrame;
import dev.pydx.target.LoadedModule;
import dev.pydx.unwind.NativeFrame;
import dev.pydx.unwind.NativeStack;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Describes the native calls between a thread's innermost frame and its nearest Python frame. */
final class ChainCollector {
  private static final int MOST_CALLS = 200;
  private static final int MOST_PYTHON_FRAMES = 100;

  private final NativeCode code;
  private final Binaries binaries;

  ChainCollector(NativeCode code, Binaries binaries) {
    this.code = code;
    this.binaries = binaries;
  }

  /** Call i of the result is frame i of the stack. */
  CallChain collect(NativeStack stack, List<MergedFrame.Python> pythons) {
    List<Call> calls = new ArrayList<>();
    boolean metPython = false;
    for (MergedFrame merged : code.merge(stack, pythons)) {
      if (merged instanceof MergedFrame.Native(NativeFrame frame)) {
        if (frame.trust() == NativeFrame.Trust.SCAN) {
          break;
        }
        calls.add(call(frame));
        if (metPython || calls.size() == MOST_CALLS) {
          break;
        }
      } else {
        metPython = true;
      }
    }
    return new CallChain(
        calls, pythons.stream().limit(MOST_PYTHON_FRAMES).map(StackCollector::describe).toList());
  }

  Call call(NativeFrame frame) {
    Optional<LoadedModule> module = code.module(frame);
    if (module.isEmpty()) {
      return new Call(Binary.NONE, "", Names.hex(frame.pc()), "");
    }
    Binary binary = binaries.of(module.get());
    String symbol = code.symbol(frame);
    long start = frame.functionStart() != 0 ? frame.functionStart() : frame.pc();
    String identity = symbol.isEmpty() ? Names.hex(start - module.get().start()) : symbol;
    return new Call(binary, symbol, label(code.describe(frame), binary), identity);
  }

  /** An API function goes by its own name; other code by the innermost line that is its own. */
  private static String label(List<Frame.Native> inlines, Binary binary) {
    Frame.Native shown = inlines.getLast();
    boolean api = binary.role() == Binary.Role.RUNTIME || binary.role() == Binary.Role.SYSTEM;
    if (!api) {
      shown =
          inlines.stream()
              .filter(frame -> frame.function().isPresent())
              .filter(frame -> !frame.file().orElse("").contains("/include/"))
              .findFirst()
              .orElse(shown);
    }
    String place = Names.file(binary.path()) + "+" + Names.hex(shown.offset());
    if (api || shown.function().isEmpty()) {
      return shown.function().orElse(place);
    }
    if (shown.file().isPresent() && shown.line() > 0) {
      place = Names.file(shown.file().get()) + ":" + shown.line();
    }
    return shown.function().get() + " (" + place + ")";
  }
}
