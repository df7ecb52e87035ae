package dev.pydx.binary.elf;

/** A symbol. Its address is the one it was linked at, before the load bias is added. */
public record Symbol(String name, long address, long size, int type, boolean defined) {
  public static final int UNTYPED = 0;
  public static final int OBJECT = 1;
  public static final int FUNCTION = 2;
  public static final int THREAD_LOCAL = 6;
  public static final int INDIRECT_FUNCTION = 10;

  // Bindings.
  public static final int LOCAL = 0;
  public static final int WEAK = 2;
}
