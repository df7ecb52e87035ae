package dev.pydx.testing;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Builds the C and C++ programs under tests/programs, each variant once. */
public final class Compiler {
  /** The two ends of what users run. */
  public enum Build {
    DEBUG,
    STRIPPED;

    public List<String> flags() {
      return this == DEBUG ? List.of("-O0", "-g") : List.of("-O2", "-s");
    }
  }

  private static final Map<List<?>, Path> BUILT = new ConcurrentHashMap<>();

  private Compiler() {}

  /** Builds {@code source} into a file called {@code output}, in a folder of its own. */
  public static Path build(String source, String output, Object... flags) {
    return BUILT.computeIfAbsent(
        List.of(source, output, List.of(flags)),
        key -> {
          Path file = Project.scratch("build").resolve(output);
          Path compiler = Project.tool(source.endsWith(".c") ? "gcc" : "g++");
          Command.of(compiler, "-pthread", "-o", file, Project.program(source))
              .args(flags)
              .output();
          return file;
        });
  }

  /** Builds an extension module named after its source. Its folder goes on PYTHONPATH. */
  public static Path extension(String source, Python python, Build build, Object... flags) {
    String name = source.replaceAll(".*/|\\.\\w+$", "") + ".so";
    return build(
        source, name, "-shared", "-fPIC", "-I" + python.include(), build.flags(), List.of(flags));
  }
}
