package dev.pydx.capture;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.FileSource;
import dev.pydx.binary.compress.Compression;
import dev.pydx.binary.elf.Segment;
import dev.pydx.target.AddressSpace;
import dev.pydx.target.Limitation;
import dev.pydx.target.Mapping;
import dev.pydx.target.Memory;
import dev.pydx.target.NativeThread;
import dev.pydx.target.PageCache;
import dev.pydx.target.Target;
import dev.pydx.target.core.CaptureFormat;
import dev.pydx.target.core.CapturedMemory;
import dev.pydx.target.live.Standstill;
import dev.pydx.target.proc.ProcessMemory;
import dev.pydx.target.proc.Task;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Writes one capture. The process stands still only while its own pages are copied. */
public final class Capture {
  private static final int BUFFER_SIZE = 256 << 10;

  private static final Limitation WOKE =
      new Limitation(
          "capture",
          "a thread ran while memory was copied; the stacks were copied again, and the rest of"
              + " memory may be a little older");

  /** What the process was like while it stood still. */
  private record Still(
      MemoryCopy memory,
      List<Mapping> mappings,
      List<NativeThread> threads,
      Bytes auxiliaryVector,
      boolean woke,
      List<Limitation> limitations) {}

  private final Target live;
  private final PendingFile file;
  private final KernelRecorder kernel;

  private Capture(Target live, PendingFile file) {
    this.live = live;
    this.file = file;
    this.kernel = new KernelRecorder(live.kernel().orElseThrow());
  }

  /**
   * Captures a process to a file, which is compressed if its name asks for that.
   *
   * @param analysis reads the copy as a later report will, and returns the paths of the modules on
   *     its stacks. The files that it opens are carried along.
   * @return what the capture lacks
   * @throws IOException if the file cannot be written; nothing of it is then left
   */
  public static List<Limitation> write(
      Target live, boolean mayPause, Path output, Function<Target, Set<String>> analysis)
      throws IOException {
    if (Files.exists(output) && !Files.isRegularFile(output)) {
      throw new IOException("it is not a regular file");
    }
    Path name = Files.exists(output) ? output.toRealPath() : output.toAbsolutePath();
    Path folder = Objects.requireNonNull(name.getParent());
    Optional<Compression> compression = Compression.forName(output.toString());
    try (PendingFile file = new PendingFile(folder)) {
      Capture capture = new Capture(live, file);
      List<Limitation> limitations = capture.complete(capture.copyMemory(mayPause), analysis);
      if (compression.isPresent()) {
        capture.compress(compression.get(), folder, name);
      } else {
        file.publish(name);
      }
      return limitations;
    }
  }

  private Still copyMemory(boolean mayPause) throws IOException {
    try (Standstill standstill = new Standstill(live.process().pid(), mayPause);
        ProcessMemory pages = new ProcessMemory(standstill.task());
        FileChannel bulk = FileChannel.open(Path.of(standstill.task().path("mem")));
        PageSelection selection = new PageSelection(standstill.task(), live.addressSpace())) {
      Bytes vector = Bytes.of(Files.readAllBytes(Path.of(standstill.task().path("auxv"))));
      MemoryCopy memory = new MemoryCopy(file, bulk);
      SecondCopy second = new SecondCopy(live, pages);
      List<Limitation> limitations = new ArrayList<>(live.limitations());

      List<NativeThread> threads = standstill.settle();
      List<Mapping> mappings = standstill.mappings();
      memory.copy(mappings, selection);
      boolean woke = !standstill.held();
      if (woke) {
        threads = second.make(standstill, memory);
        mappings = second.mappings();
      }
      kernel.askAbout(threads);
      limitations.addAll(standstill.limitations());
      return new Still(memory, mappings, threads, vector, woke, limitations);
    }
  }

  /** Adds the notes, the files and the headers. */
  private List<Limitation> complete(Still still, Function<Target, Set<String>> analysis)
      throws IOException {
    Task.of(live.process().pid()).descriptors().forEach(kernel::file);
    long notesStart = still.memory().end();
    List<Segment> segments = still.memory().segments(still.mappings());
    // The last pages may be a hole.
    file.write(ByteBuffer.allocate(1), notesStart);
    try (FileSource written = new FileSource(file.path())) {
      AddressSpace space = new AddressSpace(still.mappings(), live.addressSpace().modules());
      Memory memory = new PageCache(new CapturedMemory(written, List.copyOf(segments), space));
      Target copy =
          new CopiedProcess(
              live, Optional.of(kernel), space, memory, still.threads(), still.limitations());
      try (FileCopies files = new FileCopies(copy, analysis.apply(copy))) {
        List<Limitation> limitations = new ArrayList<>(still.limitations());
        limitations.addAll(files.limitations());
        Notes notes = new Notes();
        ProcessNotes process = new ProcessNotes(notes, copy);
        process.add(still.threads(), still.auxiliaryVector().toArray());
        limitations.forEach(process::add);
        if (still.woke()) {
          process.add(WOKE);
        }
        kernel.describe(notes);
        files.describe(notes);
        byte[] bytes = notes.toArray();
        file.write(ByteBuffer.wrap(bytes), notesStart);
        long filesStart = notesStart + bytes.length;
        long end = files.write(file, filesStart);
        segments.addFirst(
            new Segment(Segment.NOTE, 0, notesStart, 0, bytes.length, 0, Notes.ALIGNMENT));
        segments.add(
            new Segment(CaptureFormat.FILES_SEGMENT, 0, filesStart, 0, end - filesStart, 0, 1));
        CoreHeaders.write(file, segments, still.memory().start(), end);
        return limitations;
      }
    }
  }

  private void compress(Compression format, Path folder, Path name) throws IOException {
    try (PendingFile packed = new PendingFile(folder)) {
      OutputStream sink =
          new BufferedOutputStream(Channels.newOutputStream(packed.channel()), BUFFER_SIZE);
      try (InputStream in = Files.newInputStream(file.path());
          OutputStream out = format.pack(sink)) {
        byte[] buffer = new byte[BUFFER_SIZE];
        for (int count; (count = in.read(buffer)) > 0; ) {
          out.write(buffer, 0, count);
        }
      }
      packed.publish(name);
    }
  }
}
