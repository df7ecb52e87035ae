package dev.pydx.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.python.Runtimes;
import dev.pydx.target.Target;
import dev.pydx.target.core.CoreTarget;
import dev.pydx.testing.Command;
import dev.pydx.testing.Project;
import dev.pydx.testing.Staged;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** What {@code pydx dump --json} says of a target's Python side. */
record PythonDump(JsonNode json) {
  private static final String HIDE =
      "while [ $1 != -- ]; do mount --bind /dev/null $1 || exit; shift; done; shift; exec \"$@\"";
  private static final int MAX_POLLS = 50;

  static PythonDump of(Object target, Object... options) {
    return new PythonDump(
        Command.pydx("dump", "--json", target).args(options).run().expect(0).json());
  }

  /** Reads a core in a mount namespace where the binaries that hold Python cannot be opened. */
  static PythonDump withoutBinaries(Path core, Object... options) {
    List<String> hidden;
    try (Target target = CoreTarget.open(core.toString(), Optional.empty())) {
      hidden = Runtimes.find(target).stream().map(runtime -> runtime.module().path()).toList();
    }
    Path unshare = Project.tool("unshare");
    Command command =
        Command.pydx("dump", "--json", core, List.of(options))
            .under(unshare, "--map-root-user", "--mount", "sh", "-c", HIDE, "-", hidden, "--");
    JsonNode json = command.run().expect(0).json();
    assertThat(json.path("checks").toString())
        .contains(Path.of(hidden.getFirst()).getFileName() + "");
    return new PythonDump(json);
  }

  /** Dumps a process until it has reached a state that it cannot announce. */
  static PythonDump once(int pid, Predicate<PythonDump> reached) {
    PythonDump dump = of(pid);
    for (int i = 0; i < MAX_POLLS && !reached.test(dump); i++) {
      dump = of(pid);
    }
    return dump;
  }

  List<JsonNode> runtimes() {
    return json.path("runtimes").valueStream().toList();
  }

  JsonNode thread(String name) {
    return only(json.path("threads"), "name", name);
  }

  JsonNode thread(int id) {
    return only(json.path("threads"), "id", Integer.toString(id));
  }

  JsonNode frame(String thread, String function) {
    return only(thread(thread).path("frames"), "function", function);
  }

  String gil(String thread) {
    return thread(thread).path("gil").asString();
  }

  /** Requires every thread to be as the interpreter itself described it. */
  void assertAgreesWith(Staged program) {
    assertThat(program.said().path("threads")).isNotEmpty();
    for (JsonNode expected : program.said().path("threads")) {
      JsonNode actual = thread(expected.path("id").asInt());
      String name = expected.path("name").asString();
      assertThat(actual.path("name").asString()).isEqualTo(name);
      assertThat(actual.path("ident").asString()).isEqualTo(expected.path("ident").asString());
      assertThat(places(actual)).as(name).isEqualTo(places(expected));
      assertThat(actual.path("end").asString()).as(name).isEqualTo("complete");
    }
  }

  static List<String> functions(JsonNode thread) {
    return thread.path("frames").valueStream().map(f -> f.path("function").asString()).toList();
  }

  private static List<String> places(JsonNode thread) {
    return thread.path("frames").valueStream().map(PythonDump::place).toList();
  }

  private static String place(JsonNode frame) {
    return String.join(
        " ",
        frame.path("function").asString(),
        frame.path("qualname").asString(""),
        frame.path("file").asString(),
        frame.path("line").asString(""));
  }

  private static JsonNode only(JsonNode items, String field, String value) {
    List<JsonNode> found =
        items.valueStream().filter(item -> item.path(field).asString("").equals(value)).toList();
    assertThat(found).as("those whose %s is %s", field, value).hasSize(1);
    return found.getFirst();
  }
}
