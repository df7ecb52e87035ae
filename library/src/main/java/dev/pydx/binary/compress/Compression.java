package dev.pydx.binary.compress;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.pydx.binary.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import org.tukaani.xz.XZInputStream;

/** A compression format. */
public enum Compression {
  ZSTD,
  XZ,
  GZIP,
  LZ4;

  private static final int ZSTD_MAGIC = 0xfd2fb528;
  private static final byte[] XZ_MAGIC = {(byte) 0xfd, '7', 'z', 'X', 'Z', 0};
  private static final byte[] GZIP_MAGIC = {0x1f, (byte) 0x8b};
  private static final int SKIPPABLE_HEADER_SIZE = 8;
  private static final int GZIP_BUFFER_SIZE = 64 * 1024;

  /** The format of the stream that starts with {@code head}, if it is compressed. */
  public static Optional<Compression> of(Bytes head) {
    if (head.matches(0, XZ_MAGIC)) {
      return Optional.of(XZ);
    }
    if (head.matches(0, GZIP_MAGIC)) {
      return Optional.of(GZIP);
    }
    // zstd and lz4 share their skippable frames, so the first other frame decides.
    long at = 0;
    while (at + SKIPPABLE_HEADER_SIZE <= head.size() && Lz4Stream.isSkippable(head.i32(at))) {
      at += SKIPPABLE_HEADER_SIZE + head.u32(at + Integer.BYTES);
    }
    int magic = at + Integer.BYTES <= head.size() ? head.i32(at) : 0;
    if (magic == Lz4Stream.MAGIC || magic == Lz4Stream.LEGACY_MAGIC) {
      return Optional.of(LZ4);
    }
    return magic == ZSTD_MAGIC || at > 0 ? Optional.of(ZSTD) : Optional.empty();
  }

  /**
   * Decompresses every frame of a stream. One that is cut short or damaged gives what comes before
   * the damage, and then an {@link IOException}.
   */
  public InputStream open(InputStream compressed) throws IOException {
    if (this == ZSTD) {
      return Zstd.open(compressed);
    }
    if (this == XZ) {
      return Xz.open(compressed);
    }
    return this == GZIP
        ? new GZIPInputStream(compressed, GZIP_BUFFER_SIZE)
        : new Lz4Stream(compressed);
  }

  /** The name of the format, which is also that of its command. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** A class of its own, so that verifying {@link Compression} does not load the library. */
  private static final class Zstd {
    /** The largest window that {@code zstd --long} writes. */
    private static final int MAX_WINDOW_LOG = 31;

    static InputStream open(InputStream compressed) throws IOException {
      try {
        return new ZstdInputStreamNoFinalizer(compressed).setLongMax(MAX_WINDOW_LOG);
      } catch (LinkageError e) {
        throw new IOException("the zstd library cannot be loaded from the temporary folder", e);
      }
    }
  }

  private static final class Xz {
    static InputStream open(InputStream compressed) throws IOException {
      // The stream's header chooses the size of the dictionary.
      long limitInKib = Runtime.getRuntime().maxMemory() / 2 / 1024;
      return new XZInputStream(compressed, (int) Math.min(limitInKib, Integer.MAX_VALUE));
    }
  }
}
