package dev.pydx.target;

/** Whether a file is the binary that a target has loaded. */
public enum BinaryMatch {
  /** It has the same build id and layout. */
  SAME_BUILD_ID,
  /** There is no build id to compare, and it agrees with what the target's memory holds. */
  SAME_CONTENTS,
  /** Nothing contradicts it, but memory holds too little to tell. */
  UNPROVEN,
  DIFFERENT;

  public boolean proven() {
    return this == SAME_BUILD_ID || this == SAME_CONTENTS;
  }
}
