package dev.pydx.unwind;

import dev.pydx.binary.dwarf.UnwindRow;
import dev.pydx.target.MemoryFault;
import dev.pydx.target.Registers;
import dev.pydx.target.Target;
import dev.pydx.target.WalkEnd;
import dev.pydx.unwind.NativeFrame.Trust;
import java.util.HashSet;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Walks native stacks. One unwinder serves all threads of a target, and shares what it learns. */
public final class Unwinder {
  /** A stack of 256 MB, filled with the smallest frames. */
  private static final int MAX_FRAMES = 16 << 20;

  private final Target target;
  private final Cpu cpu;
  private final Sites sites;
  private final TableStep tableStep;
  private final BlindStep blindStep;

  /** An unwinder that reads the tables in the target's modules. */
  public Unwinder(Target target) {
    this(target, new UnwindTables(null));
  }

  /** An unwinder that also reads the tables in the debug files that {@code symbolizer} finds. */
  public Unwinder(Target target, Symbolizer symbolizer) {
    this(target, symbolizer.unwindTables());
  }

  private Unwinder(Target target, UnwindTables tables) {
    Code code = new Code(target.memory(), target.addressSpace());
    this.target = target;
    this.cpu = Cpu.of(target.architecture(), target.memory(), code);
    this.sites = new Sites(target, code, cpu, tables);
    this.tableStep = new TableStep(target.architecture(), target.memory(), cpu);
    this.blindStep = new BlindStep(target, cpu, sites);
  }

  /** The stack of a thread with these registers. It has at least the frame that they describe. */
  public NativeStack unwind(Registers registers) {
    FrameWindow frames = new FrameWindow();
    Set<Long> stackSwitches = new HashSet<>();
    Frame frame = Frame.innermost(registers);
    Site site = sites.of(frame);
    for (int count = 0; count < MAX_FRAMES; count++) {
      boolean signalFrame = isSignalFrame(frame, site);
      frame.describe(signalFrame, site.functionStart());
      frames.add(frame);
      UnwindRow row = site.row();
      if (row != null && !signalFrame && TableStep.isOutermost(row)) {
        return frames.finish(WalkEnd.COMPLETE);
      }
      Frame caller = caller(frame, site, signalFrame);
      if (caller == null) {
        return frames.finish(WalkEnd.UNREADABLE);
      }
      site = sites.of(caller);
      if (!caller.interrupted() && !site.isReturnAddress()) {
        return frames.finish(WalkEnd.UNREADABLE);
      }
      if (caller.sp() <= frame.sp()
          && !(mayGoBack(frame, caller) && stackSwitches.add(caller.sp()))) {
        return frames.finish(WalkEnd.CYCLE);
      }
      frame = caller;
    }
    return frames.finish(WalkEnd.LIMIT);
  }

  /** Where the unwind tables say that the function, or the part of it, with this address starts. */
  public OptionalLong functionStart(long address) {
    return sites.functionStart(address);
  }

  private boolean isSignalFrame(Frame frame, Site site) {
    return site.signalTrampoline()
        || (site.call() == Cpu.Call.UNKNOWN && cpu.isSignalContext(frame.sp()));
  }

  private @Nullable Frame caller(Frame frame, Site site, boolean signalFrame) {
    UnwindRow row = site.row();
    try {
      if (signalFrame && (row == null || !row.signalFrame())) {
        return cpu.interruptedFrame(frame.sp());
      }
      if (!site.executable()) {
        return cpu.callerAtEntry(frame, Trust.CALL);
      }
      return row != null ? tableStep.caller(frame, row) : blindStep.caller(frame);
    } catch (MemoryFault e) {
      return null;
    }
  }

  /**
   * Whether a caller may lie no higher than its callee: when it is on another stack, as beneath a
   * signal handler or a coroutine, or when the return address is in a register, as in vfork.
   */
  private boolean mayGoBack(Frame frame, Frame caller) {
    if (caller.interrupted() || (frame.interrupted() && caller.sp() == frame.sp())) {
      return true;
    }
    return !target
        .addressSpace()
        .mappingAt(frame.sp())
        .equals(target.addressSpace().mappingAt(caller.sp()));
  }
}
