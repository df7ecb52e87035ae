package dev.pydx.python;

import dev.pydx.binary.Bytes;
import java.util.Optional;

/** The start of {@code _Py_DebugOffsets}, which opens the runtime from 3.13 and never changes. */
record DebugHeader(PythonVersion version, boolean freeThreaded) {
  /** "xdebugpy". */
  static final long COOKIE = 0x7970677562656478L;

  static final int SIZE = 24;
  private static final int VERSION = 8;
  private static final int FREE_THREADED = 16;

  static Optional<DebugHeader> parse(Bytes bytes) {
    if (bytes.size() < SIZE || bytes.i64(0) != COOKIE || (bytes.i64(FREE_THREADED) & ~1) != 0) {
      return Optional.empty();
    }
    Optional<PythonVersion> version = Versions.ofHex(bytes.i64(VERSION));
    return version.isEmpty()
        ? Optional.empty()
        : Optional.of(new DebugHeader(version.get(), bytes.i64(FREE_THREADED) == 1));
  }
}
