package dev.pydx.target.live;

import dev.pydx.target.Memory;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;

/** Reads /proc/PID/mem, which unlike process_vm_readv leaves copy-on-write pages shared. */
final class ProcessMemory implements Memory, Closeable {
  private final RandomAccessFile file;

  ProcessMemory(Path mem) throws IOException {
    this.file = new RandomAccessFile(mem.toFile(), "r");
  }

  @Override
  public int readSome(long address, byte[] into, int offset, int length) {
    try {
      file.seek(address);
      return Math.max(0, file.read(into, offset, length));
    } catch (IOException e) {
      return 0;
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
