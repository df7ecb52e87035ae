package dev.pydx.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Command;
import dev.pydx.testing.Project;
import dev.pydx.testing.Python;
import dev.pydx.testing.Staged;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class SeveralProcessesTest {
  @TempDir Path folder;

  static List<Python> pythons() {
    return Python.some("3.8", "3.11", "3.13", "3.14t", "debian");
  }

  private Staged job(Python python, String how, String variable) {
    Staged job =
        Staged.start(python.command(Project.program("tree/ranks.py"), how, variable), folder);
    Rest.await(job.pid());
    workers(job).forEach(Rest::await);
    return job;
  }

  private static List<Integer> workers(Staged job) {
    return Reports.numbers(job.said().path("workers"));
  }

  private static JsonNode json(Object... arguments) {
    return Schema.valid(Command.pydx(arguments).args("--json").run().expect(0).json());
  }

  private static List<Integer> ranks(JsonNode report) {
    return Reports.processes(report).stream().map(it -> it.at("/target/rank").asInt(-1)).toList();
  }

  @ParameterizedTest
  @MethodSource("pythons")
  void theOddRankComesFirstAndTheRestAreFolded(Python python) {
    try (Staged job = job(python, "fork", "RANK")) {
      List<Integer> workers = workers(job);
      JsonNode report = json("diagnose", "--subprocesses", job.pid());
      assertThat(Reports.pids(report)).hasSize(5).startsWith(workers.get(2), job.pid());
      assertThat(ranks(report)).startsWith(2, -1).contains(0, 1, 3);
      assertThat(Reports.functions(report.at("/threads/0"))).startsWith("load_batch");

      String text = Command.pydx("dump", "--subprocesses", job.pid()).output();
      assertThat(text)
          .startsWith("Odd one out: process " + workers.get(2) + " (rank 2) is not where 3 of")
          .containsSubsequence("load_batch (", "3 processes with the same stacks: ", "all_reduce (")
          .contains(workers.get(3) + " (rank 3)")
          .containsOnlyOnce("all_reduce (")
          .containsOnlyOnce(job.said().path("bystander") + " (sleep)");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"})
  void severalPidsHaveTheRanksOfOtherLaunchers(String variable) {
    try (Staged job = job(Python.DEBIAN, "exec", variable)) {
      assertThat(ranks(json("dump", workers(job)))).containsExactly(2, 0, 1, 3);
    }
  }

  @Test
  void workersWithNoRankAreComparedWithTheirSiblings() {
    try (Staged job = job(Python.DEBIAN, "fork", "none")) {
      JsonNode report = json("dump", "-s", job.pid());
      assertThat(Reports.pids(report)).startsWith(workers(job).get(2), job.pid());
      assertThat(ranks(report)).containsOnly(-1);
    }
  }

  @Test
  void withNoMajorityTheOrderIsTheUsers() {
    try (Staged job = job(Python.DEBIAN, "fork", "RANK")) {
      List<Integer> pair = workers(job).subList(1, 3);
      JsonNode report = json("dump", pair);
      assertThat(Reports.pids(report)).isEqualTo(pair);
      assertThat(Reports.checks(report, "peers")).isEmpty();
    }
  }

  @Test
  void coresAndCapturesHaveTheirRanks() {
    try (Staged job = job(Python.DEBIAN, "fork", "RANK")) {
      List<Integer> workers = workers(job);
      List<Path> files = new ArrayList<>();
      for (int pid : workers.subList(0, 2)) {
        files.add(folder.resolve("capture." + pid));
        Command.pydx("capture", pid, "-o", files.getLast()).output();
      }
      files.add(folder.resolve("core"));
      Command.of(Project.tool("gdb"), "-nx", "-batch", "-readnever", "-p", workers.get(2))
          .args("-ex", "gcore " + files.getLast())
          .output();
      assertThat(ranks(json("dump", files))).containsExactly(2, 0, 1);
    }
  }

  @Test
  void aTreeWithNoPythonIsUnreadable() {
    try (Staged job = job(Python.DEBIAN, "fork", "none")) {
      assertThat(Command.pydx("dump", "-s", job.said().path("bystander")).run().expect(3).err())
          .contains("is not Python, nor is any that descends from it");
    }
  }
}
