package dev.pydx.capture;

/** The addresses, or the offsets in a file, from {@code start} up to {@code end}. */
record Range(long start, long end) {
  long length() {
    return end - start;
  }
}
