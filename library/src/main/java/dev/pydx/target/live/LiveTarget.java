package dev.pydx.target.live;

import dev.pydx.target.AddressSpace;
import dev.pydx.target.Architecture;
import dev.pydx.target.FatalSignal;
import dev.pydx.target.FileRoot;
import dev.pydx.target.Limitation;
import dev.pydx.target.Mapping;
import dev.pydx.target.Memory;
import dev.pydx.target.ModuleLoader;
import dev.pydx.target.NativeThread;
import dev.pydx.target.PageCache;
import dev.pydx.target.ProcessInfo;
import dev.pydx.target.Registers;
import dev.pydx.target.SystemCall;
import dev.pydx.target.Target;
import dev.pydx.target.UnreadableTargetException;
import dev.pydx.target.X64;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;

/** A running process. */
public final class LiveTarget implements Target {
  private final int pid;
  private final Path proc;
  private final ProcessMemory source;
  private final PageCache memory;
  private final FileRoot files;
  private final ModuleLoader loader;
  private final AddressSpace addressSpace;
  private final List<String> command;

  private LiveTarget(int pid) throws IOException {
    this.pid = pid;
    this.proc = Path.of("/proc/" + pid);
    this.source = new ProcessMemory(proc.resolve("mem"));
    this.memory = new PageCache(source);
    String directory = Files.readSymbolicLink(proc.resolve("cwd")).toString();
    FileRoot root = new FileRoot(proc.resolve("root"), Optional.of(directory));
    this.files = root;
    this.loader = new ModuleLoader(memory, mapping -> root.file(mapping.path()).stream().toList());
    this.addressSpace =
        loader.load(
            Files.readAllLines(proc.resolve("maps")).stream().map(LiveTarget::mapping).toList());
    this.command = List.of(Files.readString(proc.resolve("cmdline")).split("\0"));
  }

  /**
   * Opens a process without pausing it.
   *
   * @param mayPause whether {@link #snapshot} may pause it
   * @throws UnreadableTargetException if it is gone, or may not be read
   */
  public static Target open(int pid, boolean mayPause) {
    try {
      return new LiveTarget(pid);
    } catch (IOException e) {
      throw new UnreadableTargetException("cannot read process " + pid + "; check the pid", e);
    }
  }

  private static Mapping mapping(String line) {
    String[] fields = line.split(" +", 6);
    String[] range = fields[0].split("-");
    return new Mapping(
        Long.parseUnsignedLong(range[0], 16),
        Long.parseUnsignedLong(range[1], 16),
        fields[1].contains("r"),
        fields[1].contains("w"),
        fields[1].contains("x"),
        fields.length > 5 ? fields[5] : "",
        Long.parseUnsignedLong(fields[2], 16),
        false);
  }

  @Override
  public ProcessInfo process() {
    return new ProcessInfo(ProcessInfo.Kind.LIVE, Integer.toString(pid), pid, 0, command);
  }

  @Override
  public Architecture architecture() {
    return X64.INSTANCE;
  }

  @Override
  public Memory memory() {
    return memory;
  }

  @Override
  public AddressSpace addressSpace() {
    return addressSpace;
  }

  @Override
  public FileRoot files() {
    return files;
  }

  @Override
  public Optional<FatalSignal> fatalSignal() {
    return Optional.empty();
  }

  @Override
  public List<Limitation> limitations() {
    return List.of();
  }

  @Override
  public <T> T snapshot(Detail detail, Function<List<NativeThread>, T> reader) {
    memory.clear();
    List<NativeThread> threads = new ArrayList<>();
    try (Stream<Path> tasks = Files.list(proc.resolve("task"))) {
      for (Path task : tasks.toList()) {
        int id = Integer.parseInt(task.getFileName().toString());
        String[] words = Files.readString(task.resolve("syscall")).strip().split(" ");
        List<Long> values =
            Arrays.stream(words)
                .skip(1)
                .map(word -> Long.parseUnsignedLong(word.substring(2), 16))
                .toList();
        boolean blocked = values.size() == 8;
        threads.add(
            new NativeThread(
                id,
                id,
                Optional.of(Files.readString(task.resolve("comm")).strip()),
                blocked
                    ? Optional.of(Registers.of(X64.INSTANCE, values.get(7), values.get(6)))
                    : Optional.empty(),
                OptionalLong.empty(),
                blocked
                    ? Optional.of(new SystemCall(Long.parseLong(words[0]), values.subList(0, 6)))
                    : Optional.empty()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return reader.apply(threads);
  }

  @Override
  public void close() {
    loader.close();
    try {
      source.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
