package dev.pydx.e2e;

import static dev.pydx.e2e.WaitScene.thread;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Child;
import dev.pydx.testing.Command;
import dev.pydx.testing.Python;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** What a plain dump says of each native and system wait. */
class WaitsForTest {
  /** The threads of the scene, by name, and the kind of each one's wait. */
  private static final Map<String, String> KINDS =
      Map.ofEntries(
          Map.entry("mutex", "mutex"),
          Map.entry("recursive", "mutex"),
          Map.entry("standard", "mutex"),
          Map.entry("robust", "mutex"),
          Map.entry("shared", "mutex"),
          Map.entry("inheriting", "mutex"),
          Map.entry("timed", "mutex"),
          Map.entry("writer", "rwlock"),
          Map.entry("reader", "rwlock"),
          Map.entry("once", "once"),
          Map.entry("static", "once"),
          Map.entry("loader", "loader-lock"),
          Map.entry("condition", "condition-variable"),
          Map.entry("join", "join"),
          Map.entry("wait4", "child-process"),
          Map.entry("waitid", "child-process"),
          Map.entry("pipe", "system-call"),
          Map.entry("accept", "system-call"),
          Map.entry("receive", "system-call"));

  static List<Python> pythons() {
    return Python.some("3.8", "3.11", "3.13", "3.14t", "debian");
  }

  @ParameterizedTest
  @MethodSource("pythons")
  void eachWaitIsToldApartLiveAndInACapture(Python python, @TempDir Path folder) {
    try (Child child = WaitScene.of(python, "gallery").start()) {
      String[] facts = child.readLine().split(" ", -1);
      JsonNode live = WaitScene.settled(WaitsForTest::hasAllKinds, "dump", child.pid());
      assertOwners(live);
      for (String name : List.of("wait4", "waitid")) {
        assertThat(wait(live, name).at("/owners/0/process").asString()).isEqualTo(facts[0]);
      }
      assertThat(wait(live, "pipe").path("file").asString()).isEqualTo("pipe:[" + facts[1] + "]");
      assertThat(wait(live, "receive").path("peer").asString())
          .isEqualTo("tcp 127.0.0.1:" + facts[2]);
      assertThat(wait(live, "accept").path("peer").asString())
          .isEqualTo("tcp listening on 127.0.0.1:" + facts[2]);
      if (!python.equals(Python.DEBIAN)) {
        assertThat(Command.pydx("dump", child.pid()).output())
            .contains("waits for mutex journal, held by thread " + id(live, "holds recursive"))
            .contains("waits for rwlock table")
            .contains("waits for mutex accounts, with a timeout");
      }

      // This pauses the threads, after which a timed wait goes on as restart_syscall.
      JsonNode diagnosed = WaitScene.report(0, "diagnose", child.pid());
      assertThat(diagnosed.path("findings")).isEmpty();
      JsonNode paused = WaitScene.settled(WaitsForTest::hasAllKinds, "dump", "-n", child.pid());
      assertOwners(paused);
      for (String name : List.of("once", "static")) {
        assertThat(owner(paused, name)).as(name).isEqualTo(id(paused, "holds " + name));
      }

      Path core = folder.resolve("captured");
      Command.pydx("capture", child.pid(), "-o", core).output();
      JsonNode dumped = WaitScene.report(0, "diagnose", core);
      assertThat(dumped.path("findings")).isEmpty();
      assertOwners(dumped);
      assertThat(wait(dumped, "wait4").at("/owners/0/process").asString()).isEqualTo(facts[0]);
    }
  }

  private static void assertOwners(JsonNode report) {
    for (String name :
        List.of(
            "mutex",
            "recursive",
            "standard",
            "robust",
            "shared",
            "inheriting",
            "writer",
            "loader")) {
      assertThat(owner(report, name)).as(name).isEqualTo(id(report, "holds " + name));
      assertThat(wait(report, name).path("timed").asBoolean()).as(name).isFalse();
    }
    assertThat(owner(report, "reader")).isEqualTo(id(report, "holds writer"));
    assertThat(owner(report, "timed")).isEqualTo(id(report, "holds mutex"));
    assertThat(wait(report, "timed").path("timed").asBoolean()).isTrue();
  }

  private static boolean hasAllKinds(JsonNode report) {
    return KINDS.entrySet().stream()
        .allMatch(it -> wait(report, it.getKey()).path("kind").asString("").equals(it.getValue()));
  }

  private static JsonNode wait(JsonNode report, String name) {
    return thread(report, name).path("waits_for");
  }

  private static int owner(JsonNode report, String name) {
    return wait(report, name).at("/owners/0/thread").asInt(-1);
  }

  private static int id(JsonNode report, String name) {
    return thread(report, name).path("id").asInt();
  }
}
