package dev.pydx.target.control;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.pydx.binary.FileSource;
import dev.pydx.binary.FormatException;
import dev.pydx.binary.elf.ElfFile;
import dev.pydx.target.proc.Status;
import dev.pydx.target.proc.Task;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Knows the programs that do not work under a tracer, mostly because they need ptrace themselves.
 */
final class ExecPolicy {
  private static final Set<String> TRACERS =
      Set.of(
          "gdb",
          "gdbserver",
          "cuda-gdb",
          "rocgdb",
          "lldb",
          "strace",
          "ltrace",
          "rr",
          "dlv",
          "proot",
          "py-spy",
          "pystack",
          "austin",
          "pydx");
  private static final String PYDX_MAIN_CLASS = "dev.pydx.cli.Main";
  private static final List<String> SANITIZER_LIBRARIES =
      List.of("libasan.so", "liblsan.so", "libclang_rt.asan", "libclang_rt.lsan");

  /** A runtime that is linked in statically shows by these dynamic symbols, even if stripped. */
  private static final List<String> SANITIZER_SYMBOLS =
      List.of("__asan_init\0", "__lsan_init\0", "__lsan_is_turned_off\0");

  private static final int MAX_NAMES_SIZE = 16 << 20;

  private final Kernel kernel;
  private final Control.Events events;
  private final Status self = Task.self().status().orElseThrow();

  /** For each version of each executable met so far, whether it has LeakSanitizer. */
  private final Map<String, Boolean> sanitized = new HashMap<>();

  ExecPolicy(Kernel kernel, Control.Events events) {
    this.kernel = kernel;
    this.events = events;
  }

  /** Whether a command has privileges that it keeps only if it is never traced. */
  boolean isPrivileged(ProgramFile program) {
    return program.losesPrivileges(self);
  }

  /** Why a process that has just called exec must be let go, if it must. */
  Optional<String> reasonToDetach(int pid) {
    Task task = Task.of(pid);
    String name = task.text("comm").strip();
    if (hasSanitizer(task, name) || preloadsSanitizer(task)) {
      return Optional.of("LeakSanitizer does not work under a tracer");
    }
    return isTracer(task, name) ? Optional.of("it needs ptrace itself") : Optional.empty();
  }

  private static boolean isTracer(Task task, String name) {
    // Variants go by names such as gdb-multiarch, gdb.minimal, lldb-17 and lldb-server.
    String family = name.replace('.', '-').split("-", 2)[0];
    return TRACERS.contains(name)
        || TRACERS.contains(family)
        || name.endsWith("-gdb")
        || (name.equals("java") && task.text("cmdline").contains(PYDX_MAIN_CLASS));
  }

  private static boolean preloadsSanitizer(Task task) {
    for (byte[] entry : task.strings("environ")) {
      String variable = new String(entry, ISO_8859_1);
      if (variable.startsWith("LD_PRELOAD=") && containsAny(variable, SANITIZER_LIBRARIES)) {
        return true;
      }
    }
    return false;
  }

  private boolean hasSanitizer(Task task, String name) {
    Path executable = Path.of(task.path("exe"));
    try {
      BasicFileAttributes file = Files.readAttributes(executable, BasicFileAttributes.class);
      String version = file.fileKey() + " " + file.lastModifiedTime().toMillis();
      if (!sanitized.containsKey(version)) {
        warnIfPrivileged(task, name);
        sanitized.put(version, linksSanitizer(executable));
      }
      return sanitized.getOrDefault(version, false);
    } catch (IOException e) {
      return false;
    }
  }

  /** The kernel has dropped the privileges by the time that a tracer hears of an exec. */
  private void warnIfPrivileged(Task task, String name) {
    if (isPrivileged(new ProgramFile(kernel, task.path("exe")))) {
      events.notice(
          name
              + " is setuid or has capabilities, and runs without them because it is traced;"
              + " use --no-follow, or run pydx as root");
    }
  }

  private static boolean linksSanitizer(Path executable) {
    try (FileSource file = new FileSource(executable)) {
      ElfFile elf = ElfFile.open(file);
      String names =
          elf.section(".dynstr")
              .map(elf::data)
              .filter(bytes -> bytes.size() <= MAX_NAMES_SIZE)
              .map(bytes -> new String(bytes.toArray(), ISO_8859_1))
              .orElse("");
      return containsAny(names, SANITIZER_LIBRARIES) || containsAny(names, SANITIZER_SYMBOLS);
    } catch (IOException | FormatException e) {
      return false;
    }
  }

  private static boolean containsAny(String text, List<String> parts) {
    for (String part : parts) {
      if (text.contains(part)) {
        return true;
      }
    }
    return false;
  }
}
