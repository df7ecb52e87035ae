package dev.pydx.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Command;
import dev.pydx.testing.Staged;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** What a report says of a target's tasks. */
record TaskDump(JsonNode json) {
  static TaskDump of(Object target, Object... options) {
    return from(Command.pydx("dump", "--tasks", "--json", target).args(options), 0);
  }

  static TaskDump diagnosis(Object target, int status) {
    return from(Command.pydx("diagnose", "--tasks", "--json", target), status);
  }

  private static TaskDump from(Command command, int status) {
    return new TaskDump(Schema.valid(command.run().expect(status).json()));
  }

  List<JsonNode> tasks() {
    return json.path("tasks").valueStream().toList();
  }

  JsonNode task(String name) {
    List<JsonNode> found = tasks().stream().filter(task -> name(task).equals(name)).toList();
    assertThat(found).as("the tasks named %s", name).hasSize(1);
    return found.getFirst();
  }

  List<String> skipped() {
    return json.path("checks")
        .valueStream()
        .filter(check -> name(check).equals("tasks"))
        .map(check -> check.path("reason").asString())
        .toList();
  }

  /** Requires exactly the tasks that the program described, with all that it said of each. */
  void assertAgreesWith(Staged program, String kind) {
    Map<String, JsonNode> actual = byAddress(json);
    Map<String, JsonNode> expected = byAddress(program.said());
    assertThat(skipped()).isEmpty();
    assertThat(actual.keySet()).isNotEmpty().isEqualTo(expected.keySet());
    expected.forEach((address, said) -> {
      JsonNode task = actual.get(address);
      assertThat(task.path("kind").asString()).isEqualTo(kind);
      assertThat(task.path("end").asString()).as(name(said)).isEqualTo("complete");
      for (String key : said.propertyNames()) {
        Object shown =
            switch (key) {
              case "frames" -> places(task);
              case "awaits" -> awaits(task);
              default -> task.path(key).asString("");
            };
        JsonNode value = said.path(key);
        assertThat(shown)
            .as("%s of %s", key, name(said))
            .isEqualTo(
                value.isArray()
                    ? value.valueStream().map(JsonNode::asString).toList()
                    : value.asString(""));
      }
    });
  }

  static String name(JsonNode node) {
    return node.path("name").asString();
  }

  static List<String> awaits(JsonNode task) {
    return task.path("awaits")
        .valueStream()
        .map(awaited -> awaited.path("name").asString(awaited.path("kind").asString()))
        .sorted()
        .toList();
  }

  private static List<String> places(JsonNode task) {
    return task.path("frames")
        .valueStream()
        .map(frame ->
            "%s %s:%s"
                .formatted(
                    frame.path("function").asString(),
                    frame.path("file").asString(),
                    frame.path("line").asString()))
        .toList();
  }

  private static Map<String, JsonNode> byAddress(JsonNode holder) {
    return holder
        .path("tasks")
        .valueStream()
        .collect(Collectors.toMap(task -> task.path("address").asString(), task -> task));
  }
}
