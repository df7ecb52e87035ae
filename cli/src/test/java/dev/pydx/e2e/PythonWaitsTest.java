package dev.pydx.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Cores;
import dev.pydx.testing.Python;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** What threads wait for among Python's own locks, queues and joins, in a healthy program. */
class PythonWaitsTest {
  /** The thread; then the kind, the name, the owner and how surely that is known. */
  private static final String EXPECTED =
      """
      holder: event ready
      on_condition: condition changed
      lock: lock ledger holder inferred
      timed: timed lock ledger holder inferred
      rlock: rlock reentrant holder recorded
      global_attribute: lock cache._lock holder inferred
      own_attribute: lock Cache._lock holder inferred
      class_attribute: lock Cache.registry holder inferred
      item: lock shards['users'][1] holder inferred
      closure: lock private
      wrapped: lock wrapped holder inferred
      stale: lock stale
      lent: lock changed._lock in_lent_lock inferred
      signal: lock signal MainThread guessed
      through_c: queue simple
      timed_event: timed event ready
      semaphore: semaphore slots
      queue: queue jobs
      future: future outcome runner_0 recorded
      join: join holder holder recorded
      timed_join: timed join holder holder recorded
      shared: multiprocessing-lock shared holder inferred
      tokens: semaphore tokens
      """;

  static List<Python> pythons() {
    return Python.all().stream().filter(python -> python.atLeast(3, 8)).toList();
  }

  static List<Python> some() {
    return Python.some("3.8", "3.14t", "debian");
  }

  @ParameterizedTest
  @MethodSource("pythons")
  void everyWaitHasItsKindNameAndOwnerAndNoneIsAFinding(Python python) {
    try (LockProgram program = LockProgram.start(python, "waiting.py").atRest()) {
      JsonNode report = program.diagnose(0);
      assertThat(report.path("findings")).isEmpty();
      assertWaits(program, new PythonDump(report));
    }
  }

  @ParameterizedTest
  @MethodSource("some")
  void aPlainDumpAndACoreSayTheSame(Python python, @TempDir Path folder) {
    try (LockProgram program = LockProgram.start(python, "waiting.py").atRest()) {
      assertWaits(program, PythonDump.of(program.pid()));
      JsonNode report = LockProgram.diagnose(Cores.gcore(program.child(), folder), 0);
      assertWaits(program, new PythonDump(report));
    }
  }

  private static void assertWaits(LockProgram program, PythonDump dump) {
    Map<String, String> expected = new TreeMap<>();
    Map<String, String> actual = new TreeMap<>();
    for (String line : EXPECTED.lines().toList()) {
      String thread = line.substring(0, line.indexOf(':'));
      expected.put(thread, line.substring(thread.length() + 2));
      actual.put(thread, describe(dump, dump.thread(thread).path("waits_for")));
    }
    assertThat(actual).isEqualTo(expected);
    Map.of("lock", "ledger", "rlock", "reentrant", "wrapped", "wrapped", "shared", "shared")
        .forEach((thread, lock) ->
            assertThat(dump.thread(thread).at("/waits_for/owners/0/taken").asString())
                .isEqualTo(program.say(lock)));
    assertThat(dump.thread("signal").at("/waits_for/owners/0/taken").asString())
        .isEqualTo(program.say("signal"));
    assertThat(dump.thread("lock").at("/waits_for/address").asString())
        .isEqualTo(program.say("ledger_at"));
    assertThat(dump.thread("queue").at("/waits_for/address").asString())
        .isEqualTo(program.say("jobs_at"));
  }

  private static String describe(PythonDump dump, JsonNode wait) {
    StringBuilder text = new StringBuilder(wait.path("timed").asBoolean(false) ? "timed " : "");
    text.append(wait.path("kind").asString("")).append(' ').append(wait.path("name").asString(""));
    for (JsonNode owner : wait.path("owners")) {
      int id = owner.path("thread").asInt(0);
      text.append(' ').append(id == 0 ? "nobody" : dump.thread(id).path("name").asString());
      text.append(' ').append(owner.path("basis").asString());
    }
    return text.toString();
  }
}
