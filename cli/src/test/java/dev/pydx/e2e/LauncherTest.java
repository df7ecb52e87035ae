package dev.pydx.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pydx.testing.Child;
import dev.pydx.testing.Command;
import dev.pydx.testing.Project;
import dev.pydx.testing.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher, in a checkout of its own whose program is tiny and whose Maven is a script. */
class LauncherTest {
  private static final Path JDK = Path.of(System.getProperty("java.home"));

  /** The program prints the resource "message", and then its input. */
  private static final String MAIN =
      """
      package dev.pydx.cli;
      public class Main {
        public static void main(String[] words) throws Exception {
          try (var message = Main.class.getResourceAsStream("/message")) {
            System.out.print(message == null ? "none" : new String(message.readAllBytes()));
          }
          System.in.transferTo(System.out);
        }
      }
      class Training {
        public static void main(String[] words) {}
      }
      """;

  /** As careless as a real build: it reads its input, prints, and keeps what it built before. */
  private static final String MAVEN =
      """
      #!/bin/sh -e
      cat >/dev/null
      echo noise
      echo built >>builds
      out=cli/target/launcher
      mkdir -p $out/classes
      cp -r "$CLASSES"/* cli/src/main/resources/. $out/classes
      "$JAVA_HOME/bin/jar" cf $out/pydx.jar -C $out/classes .
      """;

  private static final Path CLASSES = Project.scratch("launcher");

  @TempDir Path folder;
  private Path checkout;
  private Path message;

  @BeforeEach
  void makeCheckout() throws IOException {
    if (Files.notExists(CLASSES.resolve("dev"))) {
      Path source = Files.writeString(folder.resolve("Main.java"), MAIN);
      Command.of(JDK.resolve("bin/javac"), "-d", CLASSES, source).output();
    }
    checkout = Files.createDirectories(folder.resolve("a checkout"));
    String copy =
        "source tools/java.sh; tar c --no-recursion pydx tools/{java.sh,build} ${build_inputs[*]}"
            + " | tar x -C \"$0\"";
    Command.of("bash", "-c", copy, checkout).in(Project.ROOT).output();
    message =
        Files.createDirectories(checkout.resolve("cli/src/main/resources")).resolve("message");
    Files.writeString(message, "first");
    script("bin/mvn", MAVEN);
  }

  private void script(String name, String text) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }

  private Command launch(Path launcher) {
    return Command.of(launcher)
        .in(folder)
        .env("PATH", folder.resolve("bin") + ":/usr/bin:/bin")
        .env("JAVA_HOME", JDK)
        .env("HOME", folder)
        .env("PYDX_CACHE", folder.resolve("cache"))
        .env("PYDX_NO_AOT", 1)
        .env("CLASSES", CLASSES);
  }

  private Command launch() {
    return launch(checkout.resolve("pydx"));
  }

  /** Launches where the only JDK is the folder "jdk", which nothing points to. */
  private Command launchOnBareMachine() throws IOException {
    Path place = Files.createDirectories(folder.resolve("jdk"));
    Command command =
        launch()
            .under(
                Project.tool("unshare"),
                "-rm",
                Project.program("control/bare_machine"),
                JDK,
                place);
    Stream.of("JAVA_HOME", "CONDA_PREFIX", "CONDA_EXE", "MAMBA_EXE")
        .forEach(name -> command.env(name, null));
    return command;
  }

  private long builds() throws IOException {
    return Files.readAllLines(checkout.resolve("builds")).size();
  }

  private List<Path> caches() throws IOException {
    try (Stream<Path> files = Files.list(checkout.resolve(".build"))) {
      return files.filter(file -> file.toString().endsWith(".aot")).toList();
    }
  }

  @Test
  void theFirstUseBuildsThroughALinkWithoutTouchingInputOrOutput() throws IOException {
    Path link =
        Files.createSymbolicLink(folder.resolve("bin/other-name"), checkout.resolve("pydx"));
    try (Child child = launch(link).start()) {
      child.writeLine(" input");
      assertThat(child.finish().expect(0))
          .extracting(Result::out, Result::err)
          .containsExactly("first input\n", "");
    }
    assertThat(launch(Path.of("a checkout/pydx")).under("env").output()).isEqualTo("first");
    assertThat(builds()).isEqualTo(1);
  }

  @Test
  void eachChangeToTheSourceIsBuiltOnce() throws IOException {
    launch().output();
    Files.setLastModifiedTime(Files.writeString(message, "edited"), FileTime.fromMillis(0));
    assertThat(launch().output()).isEqualTo("edited");
    Files.delete(message);
    assertThat(launch().output()).isEqualTo("none");
    Files.writeString(message, "added");
    assertThat(launch().output()).isEqualTo("added");
    Files.writeString(message, "added");
    assertThat(launch().output()).isEqualTo("added");
    assertThat(builds()).isEqualTo(4);
  }

  @Test
  void launchesAtTheSameTimeShareOneBuild() throws IOException {
    try (Child one = launch().start();
        Child other = launch().start()) {
      assertThat(one.finish().expect(0).out()).isEqualTo("first");
      assertThat(other.finish().expect(0).out()).isEqualTo("first");
    }
    assertThat(builds()).isEqualTo(1);
  }

  @Test
  void aFailedBuildNeverRunsTheOldProgram() throws IOException {
    launch().output();
    script("bin/mvn", "#!/bin/sh\necho syntax error\nexit 1\n");
    Files.writeString(message, "broken");
    for (int attempt = 0; attempt < 2; attempt++) {
      Result result = launch().run().expect(4);
      assertThat(result.out()).isEmpty();
      assertThat(result.err()).contains("syntax error", "the build failed");
    }
  }

  @Test
  void eachJarGetsACacheOfItsOwnAndTrainingMayFail() throws IOException {
    launch().env("PYDX_NO_AOT", null).under("bash", "-c", "ulimit -v 4000000; \"$0\"").output();
    assertThat(caches()).isEmpty();
    assertThat(launch().env("PYDX_NO_AOT", null).output()).isEqualTo("first");
    assertThat(caches()).singleElement().matches(cache -> cache.toFile().length() > 0);
    Path classes = Files.createDirectories(folder.resolve("untrainable/dev/pydx/cli"));
    Files.copy(CLASSES.resolve("dev/pydx/cli/Main.class"), classes.resolve("Main.class"));
    Files.writeString(message, "second");
    Command command = launch().env("CLASSES", folder.resolve("untrainable"));
    assertThat(command.env("PYDX_NO_AOT", null).run().expect(0))
        .extracting(Result::out, Result::err)
        .containsExactly("second", "");
    assertThat(caches()).hasSize(2).allMatch(cache -> cache.toString().contains("-25"));
  }

  @Test
  void aJdkOnThePathIsPreferredToAnOldJavaHome() throws IOException {
    script("old/bin/javac", "");
    script("old/release", "JAVA_VERSION=\"17.0.1\"\n");
    Files.createSymbolicLink(folder.resolve("bin/java"), folder.resolve("jdk/bin/java"));
    assertThat(launchOnBareMachine().env("JAVA_HOME", folder.resolve("old")).output())
        .isEqualTo("first");
  }

  @Test
  void withoutAJdkOneLineSaysWhatToInstall() throws IOException {
    Result result = launchOnBareMachine().run().expect(4);
    assertThat(result.err()).hasLineCount(1).contains("JDK 25", "JAVA_HOME", "micromamba");
    assertThat(result.out()).isEmpty();
  }

  @Test
  void micromambaInstallsTheJdkAndMavenOnce() throws IOException {
    Files.move(folder.resolve("bin/mvn"), folder.resolve("mvn"));
    script(
        "bin/micromamba",
        """
        #!/bin/sh -e
        echo "$*" | tee -a "$HOME/installs"
        mkdir -p "$4/lib" "$4/bin"
        ln -s "$HOME/jdk" "$4/lib/jvm"
        cp "$HOME/mvn" "$4/bin"
        """);
    assertThat(launchOnBareMachine().output()).isEqualTo("first");
    Command.of("rm", "-r", checkout.resolve(".build")).output();
    assertThat(launchOnBareMachine().output()).isEqualTo("first");
    assertThat(Files.readAllLines(folder.resolve("installs")))
        .singleElement()
        .asString()
        .endsWith("--override-channels -c conda-forge openjdk=25 maven");
  }

  @Test
  void theRealProgramStartsInAHostileEnvironment() throws IOException {
    Files.writeString(folder.resolve("name"), "café");
    String script =
        "ulimit -v 4000000; name=$(cat name); echo junk >\"$name\"; exec \"$0\" dump \"$name\"";
    Command command = Command.of("bash", "-c", script, Processes.PYDX).in(folder);
    command.env("JAVA_TOOL_OPTIONS", "-XX:+UseG1GC").env("_JAVA_OPTIONS", "-XX:+UseZGC");
    Stream.of("LANG", "LC_ALL", "LC_CTYPE").forEach(name -> command.env(name, null));
    assertThat(command.run().expect(3).err()).hasLineCount(1).contains("café is text");
  }
}
