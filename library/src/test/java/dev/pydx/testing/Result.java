package dev.pydx.testing;

import static org.assertj.core.api.Assertions.assertThat;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** How a command ended. A death by signal has the status 128 + signal. */
public record Result(String command, int status, String out, String err) {
  public Result expect(int expected) {
    assertThat(status).as("status of %s%n%s%n%s", command, err, out).isEqualTo(expected);
    return this;
  }

  public JsonNode json() {
    return JsonMapper.shared().readTree(out);
  }
}
