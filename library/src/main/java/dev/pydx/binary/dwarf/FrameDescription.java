package dev.pydx.binary.dwarf;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.FormatException;

/** An FDE: how to unwind from each instruction of one run of code, usually a whole function. */
public final class FrameDescription {
  private final CommonInformation common;
  private final long start;
  private final long end;
  private final Bytes instructions;
  private final long instructionsAddress;

  FrameDescription(
      CommonInformation common,
      long start,
      long end,
      Bytes instructions,
      long instructionsAddress) {
    this.common = common;
    this.start = start;
    this.end = end;
    this.instructions = instructions;
    this.instructionsAddress = instructionsAddress;
  }

  public long start() {
    return start;
  }

  public long end() {
    return end;
  }

  /**
   * The rules at an address, for the registers numbered below {@code registerCount}.
   *
   * @throws FormatException if the instructions are damaged
   */
  public UnwindRow rowAt(long address, int registerCount) {
    return new CallFrameProgram(common, registerCount)
        .run(instructions, instructionsAddress, start, address);
  }
}
