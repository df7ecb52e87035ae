package dev.pydx.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Child;
import dev.pydx.testing.Command;
import dev.pydx.testing.Cores;
import dev.pydx.testing.Gdb;
import dev.pydx.testing.NativePrograms;
import dev.pydx.testing.Project;
import dev.pydx.testing.Python;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** The native frames of real interpreters, held against gdb's. */
class NativeFramesTest {
  @ParameterizedTest
  @MethodSource("dev.pydx.testing.Python#all")
  void agreeWithGdbLiveAndFromACore(Python python, @TempDir Path folder) {
    Command command = python.command(Project.program("native/parked.py"));
    try (Child child = Cores.enabled(command, folder).start()) {
      child.readLine();
      NativePrograms.awaitBlocked(child);
      JsonNode unpaused = dump(child.pid(), "--nonblocking");
      JsonNode paused = dump(child.pid());
      NativePrograms.awaitBlocked(child);
      Path core = Cores.ofChild(child, folder);
      Map<Integer, List<Gdb.Frame>> expected = Gdb.stacks(python.executable(), core);

      assertThat(expected).hasSize(2);
      for (JsonNode report : List.of(dump(core), paused, unpaused)) {
        assertThat(report.get("threads")).hasSize(2);
        for (JsonNode thread : report.get("threads")) {
          assertThat(thread.get("end").asString()).isEqualTo("complete");
          assertAgree(thread, expected.get(thread.get("id").asInt()));
        }
      }
    }
  }

  private static JsonNode dump(Object... arguments) {
    return Command.pydx("dump", "--native", "--json").args(arguments).run().expect(0).json();
  }

  private static void assertAgree(JsonNode thread, List<Gdb.Frame> expected) {
    List<JsonNode> frames =
        thread
            .get("frames")
            .valueStream()
            .filter(frame -> frame.get("kind").asString().equals("native"))
            .toList();
    assertThat(frames.stream().map(frame -> Long.decode(frame.get("address").asString())))
        .isEqualTo(expected.stream().map(Gdb.Frame::pc).toList());
    for (int i = 0; i < frames.size(); i++) {
      assertThat(frames.get(i).path("inlined").asBoolean(false))
          .isEqualTo(expected.get(i).inlined());
      assertSameFunction(frames.get(i), expected.get(i));
      assertSameLine(frames.get(i), expected.get(i));
    }
  }

  private static void assertSameFunction(JsonNode frame, Gdb.Frame expected) {
    String function = frame.path("function").asString("");
    // Of the C library's aliases gdb shows an internal one, as __GI___libc_read for read.
    if (frame.get("module").asString().contains("/libc.so")) {
      assertThat(expected.function()).contains(function.replaceAll("^_+", ""));
      assertThat(function.isEmpty()).isEqualTo(expected.function().isEmpty());
    } else {
      assertThat(function).isEqualTo(expected.function().replaceAll("\\..*", ""));
    }
  }

  /**
   * Where an inlined call has left a statement without instructions, gdb gives that statement's
   * line, in another file, to the call that follows. There addr2line decides.
   */
  private static void assertSameLine(JsonNode frame, Gdb.Frame expected) {
    String file = baseName(frame.path("file").asString(""));
    int line = frame.path("line").asInt(0);
    if (file.isEmpty() || file.equals(baseName(expected.file()))) {
      assertThat(line).as("the line of %s", frame).isEqualTo(expected.line());
      return;
    }
    String call = Long.toHexString(Long.decode(frame.get("offset").asString()) - 1);
    assertThat(Command.of("addr2line", "-s", "-e", frame.get("module").asString(), call).output())
        .containsPattern("^" + file + ":" + line + "\\s");
  }

  private static String baseName(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
