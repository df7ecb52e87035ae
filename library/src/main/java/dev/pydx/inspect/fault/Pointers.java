package dev.pydx.inspect.fault;

import dev.pydx.target.Registers;
import dev.pydx.target.Target;
import dev.pydx.unwind.NativeFrame;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Follows values that may or may not be pointers. */
public final class Pointers {
  private static final int FRAMES_SEARCHED = 6;
  private static final int FIELDS_SEARCHED = 2;

  private Pointers() {}

  /**
   * The paths of the modules that the registers of the innermost frames point into, directly or by
   * the first fields of an object, where a table of methods or a type would be.
   */
  public static Set<String> modulesPointedAt(Target target, List<NativeFrame> frames) {
    Set<String> paths = new HashSet<>();
    for (NativeFrame frame : frames.subList(0, Math.min(frames.size(), FRAMES_SEARCHED))) {
      Registers registers = frame.registers();
      for (int number = 0; number < registers.architecture().registerCount(); number++) {
        long value = registers.get(number).orElse(0);
        if (value == frame.pc() || value == frame.sp()) {
          continue;
        }
        for (int field = -1; field < FIELDS_SEARCHED; field++) {
          long pointer =
              field < 0 ? value : target.memory().wordOrZero(value + (long) field * Long.BYTES);
          target.addressSpace().moduleAt(pointer).ifPresent(module -> paths.add(module.path()));
        }
      }
    }
    return paths;
  }
}
