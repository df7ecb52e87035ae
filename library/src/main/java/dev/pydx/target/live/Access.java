package dev.pydx.target.live;

import dev.pydx.binary.FileSource;
import dev.pydx.binary.FormatException;
import dev.pydx.target.UnreadableTargetException;
import dev.pydx.target.proc.Denial;
import dev.pydx.target.proc.ProcessMemory;
import dev.pydx.target.proc.Stat;
import dev.pydx.target.proc.Status;
import dev.pydx.target.proc.Task;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The way in to a process that can be read.
 *
 * @param task a thread of it that is alive. The main thread's folder is empty once it has exited.
 */
record Access(int pid, Status status, Task task, ProcessMemory memory) {
  private static final int EI_CLASS = 4;
  private static final int ELFCLASS32 = 1;

  /**
   * Opens the process that a pid or a thread's id belongs to.
   *
   * @throws UnreadableTargetException with the reason why it cannot
   */
  static Access open(int id) {
    Optional<Status> named = Task.of(id).status();
    if (named.isEmpty()) {
      throw new UnreadableTargetException(
          "no process has pid "
              + id
              + "; check the pid, and that pydx runs in its pid namespace or outside all");
    }
    int pid = named.get().process();
    if (Task.of(pid).stat().map(Stat::kernelThread).orElse(false)) {
      throw new UnreadableTargetException(
          "pid " + pid + " is a kernel thread; give the pid of a Python process");
    }
    for (int thread : Task.of(pid).threads()) {
      Task task = Task.of(thread);
      Optional<Status> status = task.status();
      if (status.isPresent() && !status.get().dead()) {
        return open(pid, status.get(), task);
      }
    }
    throw new UnreadableTargetException(
        "process " + pid + " has ended and is a zombie; use 'pydx run' to see how it ends");
  }

  private static Access open(int pid, Status status, Task task) {
    if (is32Bit(task)) {
      throw new UnreadableTargetException(
          "process " + pid + " is a 32-bit program; pydx reads only x86-64 ones");
    }
    try {
      return new Access(pid, status, task, new ProcessMemory(task));
    } catch (IOException e) {
      if (task.status().map(Status::dead).orElse(true)) {
        throw ended(pid);
      }
      throw new UnreadableTargetException(
          "permission to read process " + pid + " is denied: " + Denial.ofReading(status), e);
    }
  }

  static UnreadableTargetException ended(int pid) {
    return new UnreadableTargetException(
        "process " + pid + " ended while it was read; use 'pydx run' to see how it ends");
  }

  private static boolean is32Bit(Task task) {
    try (FileSource executable = new FileSource(Path.of(task.path("exe")))) {
      return executable.slice(EI_CLASS, 1).u8(0) == ELFCLASS32;
    } catch (IOException | FormatException e) {
      return false;
    }
  }
}
