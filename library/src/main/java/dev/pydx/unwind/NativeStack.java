package dev.pydx.unwind;

import dev.pydx.target.WalkEnd;
import java.util.List;

/**
 * A thread's native frames, innermost first. Of a very deep stack only the two ends are kept.
 *
 * @param omitted how many frames are left out, just before the one at index {@code omittedAt}
 */
public record NativeStack(List<NativeFrame> frames, int omittedAt, int omitted, WalkEnd end) {}
