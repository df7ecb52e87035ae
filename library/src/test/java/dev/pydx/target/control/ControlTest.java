package dev.pydx.target.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Child;
import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler;
import dev.pydx.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ControlTest {
  @Test
  void aThreadThatCannotStopIsReportedAndRunsOnAfterwards() {
    try (Child child = Command.of(Compiler.build("control/stuck.c", "stuck")).start()) {
      child.readLine();
      try (Control control = Control.open()) {
        Control.Pause pause =
            control.pause(List.of(child.pid()), id -> true, Duration.ofMillis(50));
        assertThat(pause.threads()).isEmpty();
        assertThat(pause.late()).containsExactly(child.pid());
      }
      assertThat(child.finish().expect(0).out()).isEqualTo("done\n");
    }
  }

  @Test
  void theMachineCodeIsWhatItsCommentsSay(@TempDir Path folder) throws IOException {
    String source = "library/src/main/java/dev/pydx/target/control/MachineCode.java";
    String listing =
        Pattern.compile("\"[0-9a-f]+\";? // (.*)")
            .matcher(Files.readString(Project.ROOT.resolve(source)))
            .results()
            .map(line -> line.group(1) + "\n")
            .collect(Collectors.joining("", ".intel_syntax noprefix\n", ""));
    Files.writeString(folder.resolve("code.s"), listing);
    Command.of(Project.tool("as"), "code.s", "-o", "code.o").in(folder).output();
    Command.of("objcopy", "-Obinary", "-j.text", "code.o", "code").in(folder).output();
    assertThat(HexFormat.of().formatHex(Files.readAllBytes(folder.resolve("code"))))
        .isEqualTo(
            MachineCode.FORK_AND_CALL + MachineCode.SIGNAL_RETURN + MachineCode.SIGNAL_TO_PIPE);
  }

  @Test
  void wordsThatAreNotTheEndOfTheCommandLineAreEncoded() {
    List<byte[]> commandLine = List.of("java".getBytes(UTF_8), new byte[] {'a', -1});
    assertThat(Inheritance.rawArguments(List.of("a\ufffd"), commandLine))
        .containsExactly(new byte[] {'a', -1});
    assertThat(Inheritance.rawArguments(List.of("bé"), commandLine))
        .containsExactly("bé".getBytes(UTF_8));
  }
}
