package dev.pydx.target;

/** Why a walk along a chain in target memory stopped. What it had found by then is kept. */
public enum WalkEnd {
  COMPLETE,
  CYCLE,
  UNREADABLE,
  LIMIT
}
