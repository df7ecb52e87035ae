package dev.pydx.e2e;

import dev.pydx.testing.Child;
import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler;
import dev.pydx.testing.Compiler.Build;
import dev.pydx.testing.Project;
import dev.pydx.testing.Python;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs the scenes of tests/programs/waits, whose library is stripped where Python is. */
final class WaitScene {
  /** Starting pydx takes longer than any step of a scene, however busy the machine is. */
  private static final int ATTEMPTS = 20;

  private WaitScene() {}

  static Command of(Python python, String scene) {
    Build build = python.equals(Python.DEBIAN) ? Build.STRIPPED : Build.DEBUG;
    Path library =
        Compiler.build("waits/locks.cpp", "liblocks.so", "-shared", "-fPIC", build.flags());
    return python.command("-Wignore", Project.program("waits/scenes.py"), library, scene);
  }

  static JsonNode report(int status, Object... arguments) {
    String json = Command.pydx(arguments).args("--json").run().expect(status).out();
    return Schema.valid(JsonMapper.shared().readTree(json));
  }

  /** The first report that passes a test: a scene speaks just before its threads block. */
  static JsonNode settled(Predicate<JsonNode> test, Object... arguments) {
    String json = "";
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      json = Command.pydx(arguments).args("--json").run().out();
      JsonNode report = JsonMapper.shared().readTree(json);
      if (test.test(report)) {
        return Schema.valid(report);
      }
    }
    throw new AssertionError("the scene never settled: " + json);
  }

  /** The first diagnosis with a finding, of a scene that has not yet spoken. */
  static JsonNode hung(Child child, Object... flags) {
    child.readLine();
    return hung(child.pid(), flags);
  }

  static JsonNode hung(int pid, Object... flags) {
    return settled(report -> !report.path("findings").isEmpty(), "diagnose", pid, List.of(flags));
  }

  static JsonNode thread(JsonNode report, String name) {
    return report
        .path("threads")
        .valueStream()
        .filter(thread -> thread.path("name").asString("").equals(name))
        .findFirst()
        .orElse(JsonMapper.shared().missingNode());
  }
}
