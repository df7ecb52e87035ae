package dev.pydx.target.proc;

import dev.pydx.target.Memory;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;

/** Reads /proc/PID/mem, which unlike process_vm_readv leaves copy-on-write pages shared. */
public final class ProcessMemory implements Memory, AutoCloseable {
  private final RandomAccessFile file;

  public ProcessMemory(Task task) throws IOException {
    this.file = new RandomAccessFile(task.path("mem"), "r");
  }

  @Override
  public int readSome(long address, byte[] into, int offset, int length) {
    if (address < 0) {
      return 0;
    }
    try {
      file.seek(address);
      return Math.max(0, file.read(into, offset, length));
    } catch (IOException e) {
      return 0;
    }
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
