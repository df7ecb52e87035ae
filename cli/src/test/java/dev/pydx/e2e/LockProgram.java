package dev.pydx.e2e;

import dev.pydx.testing.Child;
import dev.pydx.testing.Command;
import dev.pydx.testing.Project;
import dev.pydx.testing.Python;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A running program of tests/programs/locks, and what it said of itself. */
record LockProgram(Child child, JsonNode said) implements AutoCloseable {
  static LockProgram start(Python python, String program, Object... arguments) {
    Child child = python.command(Project.program("locks/" + program), List.of(arguments)).start();
    try {
      return new LockProgram(child, JsonMapper.shared().readTree(child.readLine()));
    } catch (RuntimeException | AssertionError e) {
      child.close();
      throw e;
    }
  }

  /** Waits until all its threads sleep at once, which the last of them cannot announce. */
  LockProgram atRest() {
    Processes.await(() -> {
      List<String> before = sleeps();
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      return before.stream().allMatch(it -> it.startsWith("S")) && before.equals(sleeps());
    });
    return this;
  }

  private List<String> sleeps() {
    return Stream.of(new File("/proc/" + pid() + "/task").list())
        .map(id -> Processes.status(id, "State") + Processes.status(id, "voluntary_ctxt_switches"))
        .toList();
  }

  /** The process that the program wants looked at, which may be a child of its own. */
  int pid() {
    return said.path("pid").asInt();
  }

  int thread(String name) {
    return said.path("threads").path(name).asInt();
  }

  String say(String fact) {
    return said.path(fact).asString();
  }

  JsonNode diagnose(int status, Object... options) {
    return diagnose(pid(), status, options);
  }

  static JsonNode diagnose(Object target, int status, Object... options) {
    return Schema.valid(
        Command.pydx("diagnose", "--json", target).args(options).run().expect(status).json());
  }

  @Override
  public void close() {
    child.close();
  }
}
