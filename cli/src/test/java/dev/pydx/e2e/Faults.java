package dev.pydx.e2e;

import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler;
import dev.pydx.testing.Compiler.Build;
import dev.pydx.testing.Project;
import dev.pydx.testing.Python;
import java.nio.file.Files;
import java.nio.file.Path;

/** Commands that run the programs in tests/programs/faults. */
final class Faults {
  /** The interpreter for faults that do not depend on it, with symbols or without as the build. */
  static Python pythonFor(Build build) {
    return build == Build.DEBUG ? new Python("3.14") : Python.DEBIAN;
  }

  private Faults() {}

  static Path extension(String module, Python python, Build build) {
    String source = "faults/" + module + ".c";
    return Compiler.extension(
        Files.exists(Project.program(source)) ? source : source + "pp",
        python,
        build,
        "-fstack-protector-explicit");
  }

  /** Calls a function that is named as in "pointers.null_read". */
  static Command call(String function, Python python, Build build) {
    String[] parts = function.split("\\.", -1);
    return python
        .command(Project.program("faults/call.py"), parts[0], parts[1])
        .env("PYTHONPATH", extension(parts[0], python, build).getParent());
  }

  static Command call(String function, Build build) {
    return call(function, pythonFor(build), build);
  }

  /** Runs a function of scenes.py. */
  static Command scene(Python python, Object... arguments) {
    return python.command(Project.program("faults/scenes.py")).args(arguments);
  }

  /** A copy of the plain library under a name of its own. */
  static Path library(String name, Build build) {
    return Compiler.build(
        "faults/handles.c", name, "-shared", "-fPIC", "-Wl,-soname," + name, build.flags());
  }
}
