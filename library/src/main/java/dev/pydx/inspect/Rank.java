package dev.pydx.inspect;

import dev.pydx.target.LoadedModule;
import dev.pydx.target.Memory;
import dev.pydx.target.MemoryFault;
import dev.pydx.target.Target;
import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * A process's number in a distributed job. It is read through libc's {@code environ}, since a
 * forked worker sets it after its start.
 */
final class Rank {
  /** An inner launcher comes first: torchrun is itself often started by mpirun or Slurm. */
  private static final List<String> VARIABLES =
      List.of("RANK=", "OMPI_COMM_WORLD_RANK=", "PMI_RANK=", "SLURM_PROCID=");

  private static final int MAX_VARIABLES = 20_000;
  private static final int MAX_DIGITS = 9;
  private static final int LONGEST = 40;

  private Rank() {}

  static OptionalInt of(Target target) {
    try {
      return in(target.memory(), environment(target));
    } catch (MemoryFault e) {
      return OptionalInt.empty();
    }
  }

  private static OptionalInt in(Memory memory, long table) {
    OptionalInt rank = OptionalInt.empty();
    int better = VARIABLES.size();
    for (long i = 0; table != 0 && i < MAX_VARIABLES; i++) {
      long entry = memory.i64(table + i * Long.BYTES);
      if (entry == 0) {
        break;
      } else if (!mayMatch(memory.i64(entry))) {
        continue;
      }
      String text = memory.readUpTo(entry, LONGEST).cString(0);
      for (int n = 0; n < better; n++) {
        String prefix = VARIABLES.get(n);
        if (text.startsWith(prefix) && isNumber(text.substring(prefix.length()))) {
          rank = OptionalInt.of(Integer.parseInt(text.substring(prefix.length())));
          better = n;
        }
      }
    }
    return rank;
  }

  /** Two letters rule out most variables, for far less than reading a name costs a cold JVM. */
  private static boolean mayMatch(long start) {
    for (String prefix : VARIABLES) {
      if ((short) start == (prefix.charAt(0) | (prefix.charAt(1) << Byte.SIZE))) {
        return true;
      }
    }
    return false;
  }

  /** A program that names the variable has its own copy of it, and libc's stays null. */
  private static long environment(Target target) {
    for (LoadedModule module : target.addressSpace().modules()) {
      String name = module.fileName();
      boolean libc =
          name.startsWith("libc.") || name.startsWith("libc-") || name.contains("-musl-");
      if (libc || !name.contains(".so")) {
        OptionalLong variable = module.export("__environ");
        long table = variable.isPresent() ? target.memory().wordOrZero(variable.getAsLong()) : 0;
        if (table != 0) {
          return table;
        }
      }
    }
    return 0;
  }

  private static boolean isNumber(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < '0' || text.charAt(i) > '9') {
        return false;
      }
    }
    return !text.isEmpty() && text.length() <= MAX_DIGITS;
  }
}
