package dev.pydx.target.core;

import dev.pydx.target.Target;
import dev.pydx.testing.Child;
import dev.pydx.testing.Command;
import dev.pydx.testing.Compiler;
import dev.pydx.testing.Cores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Both kinds of core of one run of parked.c, with what the process itself showed. */
record Parked(
    Path gcore,
    Path kernelCore,
    int pid,
    int worker,
    long mainPointer,
    long workerPointer,
    long constant,
    long changed,
    List<String> maps) {
  static final long READ = 0;
  static final long PAUSE = 34;

  static Path program() {
    return Compiler.build("core/parked.c", "parked");
  }

  static Parked run(Path folder, Object... arguments) throws IOException {
    return run(Command.of(program()).args(arguments), folder);
  }

  static Parked run(Command command, Path folder) throws IOException {
    try (Child child = Cores.enabled(command, folder).start()) {
      String[] words = child.readLine().split(" ");
      int worker = Integer.parseInt(words[0]);
      List<String> maps = Files.readAllLines(Path.of("/proc/" + child.pid() + "/maps"));
      awaitCall(child.pid(), READ);
      awaitCall(worker, PAUSE);
      Path gcore = Cores.gcore(child, folder);
      awaitCall(worker, PAUSE);
      child.finish().expect(139);
      try (var files = Files.newDirectoryStream(folder, "core*")) {
        return new Parked(
            gcore,
            files.iterator().next(),
            child.pid(),
            worker,
            Long.parseLong(words[1]),
            Long.parseLong(words[2]),
            Long.parseLong(words[3]),
            Long.parseLong(words[4]),
            maps);
      }
    }
  }

  static Target open(Path core) {
    return CoreTarget.open(core.toString(), Optional.empty());
  }

  List<Path> cores() {
    return List.of(kernelCore, gcore);
  }

  private static void awaitCall(int thread, long number) throws IOException {
    while (!Files.readString(Path.of("/proc/" + thread + "/syscall")).startsWith(number + " ")) {
      Thread.onSpinWait();
    }
  }
}
