package dev.pydx.testing;

import java.nio.file.Path;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A program of tests/programs/python that stands still, and the line of JSON that it printed.
 *
 * @param folder its working directory, where its core goes
 */
public record Staged(Child child, JsonNode said, Path folder) implements AutoCloseable {
  public static Command command(Python python, String program, Object... arguments) {
    return python.command(Project.program("python/" + program)).args(arguments);
  }

  /** As {@link #command}, for a program that imports the extension module "embedding". */
  public static Command extended(Python python, String program, Object... arguments) {
    Path module = Compiler.extension("python/embedding.c", python, Compiler.Build.STRIPPED);
    return command(python, program, arguments).env("PYTHONPATH", module.getParent());
  }

  public static Staged start(Command command, Path folder) {
    Child child = Cores.enabled(command, folder).start();
    try {
      return new Staged(child, JsonMapper.shared().readTree(child.readLine()), folder);
    } catch (RuntimeException | AssertionError e) {
      child.close();
      throw e;
    }
  }

  /** The process that spoke, which may be a descendant of the child. */
  public int pid() {
    return said.path("pid").asInt(child.pid());
  }

  /** Ends the program and returns its kernel core. */
  public Path core() {
    return Cores.ofChild(child, folder);
  }

  @Override
  public void close() {
    child.close();
  }
}
