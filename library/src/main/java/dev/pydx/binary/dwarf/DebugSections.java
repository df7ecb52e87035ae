package dev.pydx.binary.dwarf;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.FormatException;
import dev.pydx.binary.compress.Compression;
import dev.pydx.binary.elf.ElfFile;
import dev.pydx.binary.elf.Section;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** The debug sections of an ELF file, each decompressed when first asked for. */
public final class DebugSections {
  private static final long SHF_COMPRESSED = 0x800;
  private static final int ELFCOMPRESS_ZLIB = 1;
  private static final int ELFCOMPRESS_ZSTD = 2;
  private static final int ELF_HEADER_SIZE = 24;
  private static final int ELF_SIZE_OFFSET = 8;
  private static final byte[] GNU_MAGIC = {'Z', 'L', 'I', 'B'};
  private static final int GNU_HEADER_SIZE = 12;

  /** The most that zlib can achieve. Debug information compresses about fivefold. */
  private static final int MAX_RATIO = 1032;

  /** While zlib runs, no other thread can collect garbage, so it is fed a little at a time. */
  private static final int PIECE_SIZE = 32 << 10;

  private final ElfFile elf;
  private final Map<String, Bytes> loaded = new HashMap<>();
  private final Map<String, FutureTask<Bytes>> begun = new HashMap<>();
  private boolean damaged;

  public DebugSections(ElfFile elf) {
    this.elf = elf;
  }

  /** Whether the file holds {@code .debug_NAME}, in any form. */
  public boolean has(String name) {
    Optional<Section> section = find(name);
    return section.isPresent() && section.get().type() != Section.NOBITS;
  }

  /** The contents of {@code .debug_NAME}; empty if it is absent or cannot be decompressed. */
  public Bytes get(String name) {
    Bytes bytes = loaded.get(name);
    if (bytes == null) {
      try {
        FutureTask<Bytes> task = begun.remove(name);
        Optional<Section> section = find(name);
        bytes =
            task != null
                ? await(task)
                : section.isPresent() ? contents(section.get()) : Bytes.EMPTY;
      } catch (FormatException e) {
        damaged = true;
        bytes = Bytes.EMPTY;
      }
      loaded.put(name, bytes);
    }
    return bytes;
  }

  /** Starts to decompress sections on another thread, in this order, for later calls of get. */
  public void prepare(String... names) {
    List<FutureTask<Bytes>> tasks = new ArrayList<>();
    for (String name : names) {
      Section section = find(name).orElse(null);
      if (section != null && (section.flags() & SHF_COMPRESSED) != 0 && !loaded.containsKey(name)) {
        tasks.add(begun.computeIfAbsent(name, key -> new FutureTask<>(() -> contents(section))));
      }
    }
    if (!tasks.isEmpty()) {
      Thread worker = new Thread(() -> tasks.forEach(FutureTask::run), "decompress");
      worker.setDaemon(true);
      worker.start();
    }
  }

  /** A task that the other thread has not reached runs on this one. */
  private static Bytes await(FutureTask<Bytes> task) {
    try {
      task.run();
      return task.get();
    } catch (ExecutionException e) {
      throw new FormatException("a section cannot be decompressed", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new FormatException("the wait for a section was interrupted", e);
    }
  }

  /** Whether a section that was asked for could not be decompressed. */
  public boolean damaged() {
    return damaged;
  }

  /** The file of symbols that {@code .gnu_debugdata} embeds (gdb manual, "MiniDebugInfo"). */
  public Optional<ElfFile> embeddedSymbols() {
    Optional<Section> section = elf.section(".gnu_debugdata");
    try {
      return section.isPresent()
          ? Optional.of(ElfFile.open(unxz(elf.data(section.get()))))
          : Optional.empty();
    } catch (FormatException e) {
      damaged = true;
      return Optional.empty();
    }
  }

  private Optional<Section> find(String name) {
    Optional<Section> section = elf.section(".debug_" + name);
    return section.isPresent() ? section : elf.section(".zdebug_" + name);
  }

  private Bytes contents(Section section) {
    Bytes stored = elf.data(section);
    if ((section.flags() & SHF_COMPRESSED) != 0) {
      Bytes data = stored.from(ELF_HEADER_SIZE);
      int size = checkedSize(stored.i64(ELF_SIZE_OFFSET), data);
      return switch (stored.i32(0)) {
        case ELFCOMPRESS_ZLIB -> inflate(data, size);
        case ELFCOMPRESS_ZSTD -> unzstd(data, size);
        default -> throw new FormatException("unknown compression of " + section.name());
      };
    }
    if (section.name().startsWith(".z") && stored.matches(0, GNU_MAGIC)) {
      Bytes data = stored.from(GNU_HEADER_SIZE);
      return inflate(data, checkedSize(Long.reverseBytes(stored.i64(GNU_MAGIC.length)), data));
    }
    return stored;
  }

  private static int checkedSize(long size, Bytes compressed) {
    if (size < 0 || size > sizeLimit(compressed)) {
      throw new FormatException("a section of " + size + " bytes is too large to decompress");
    }
    return (int) size;
  }

  private static int sizeLimit(Bytes compressed) {
    Runtime runtime = Runtime.getRuntime();
    long spare = runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
    long plausible = Math.max(compressed.size() * MAX_RATIO, 1 << 20);
    return (int) Math.min(Math.min(plausible, spare / 3), Integer.MAX_VALUE - Long.BYTES);
  }

  private static Bytes inflate(Bytes data, int size) {
    Inflater inflater = new Inflater();
    try {
      byte[] bytes = new byte[size];
      byte[] piece = new byte[PIECE_SIZE];
      int filled = 0;
      for (long at = 0; at < data.size() && filled < size; at += PIECE_SIZE) {
        int length = (int) Math.min(PIECE_SIZE, data.size() - at);
        data.copyTo(at, piece, 0, length);
        inflater.setInput(piece, 0, length);
        filled += inflater.inflate(bytes, filled, size - filled);
      }
      if (filled != size) {
        throw new FormatException("a compressed section is cut short");
      }
      return Bytes.of(bytes);
    } catch (DataFormatException e) {
      throw new FormatException("a compressed section is damaged", e);
    } finally {
      inflater.end();
    }
  }

  private static Bytes unzstd(Bytes data, int size) {
    try (InputStream in = Compression.ZSTD.open(new ByteArrayInputStream(data.toArray()))) {
      byte[] bytes = new byte[size];
      if (in.readNBytes(bytes, 0, size) != size) {
        throw new FormatException("a compressed section is cut short");
      }
      return Bytes.of(bytes);
    } catch (IOException e) {
      throw new FormatException("a zstd section cannot be read", e);
    }
  }

  private static Bytes unxz(Bytes data) {
    try (InputStream in = Compression.XZ.open(new ByteArrayInputStream(data.toArray()))) {
      return Bytes.of(in.readNBytes(sizeLimit(data)));
    } catch (IOException e) {
      throw new FormatException("an xz section cannot be read", e);
    }
  }
}
