package dev.pydx.binary;

/** Bytes of any length, handed out a piece at a time. */
public interface ByteSource {
  long size();

  /**
   * Returns a piece of less than 2 GB.
   *
   * @throws FormatException if the source does not hold all of it
   */
  Bytes slice(long offset, long length);

  /** Lets go of the file behind it, if it has one of its own. */
  default void close() {}
}
