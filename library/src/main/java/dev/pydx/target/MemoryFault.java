package dev.pydx.target;

/**
 * Target memory that is not mapped, or not in the dump. Common and cheap: it has no stack trace.
 */
public final class MemoryFault extends RuntimeException {
  private final long address;

  public MemoryFault(long address) {
    super(null, null, false, false);
    this.address = address;
  }

  public long address() {
    return address;
  }

  @Override
  public String getMessage() {
    return "memory at 0x" + Long.toHexString(address) + " cannot be read";
  }
}
