/**
 * A running Linux process as a target: one that the user names, or one that crashes under
 * supervision. It reads through /proc, and decides which threads may be paused.
 */
@NullMarked
package dev.pydx.target.live;

import org.jspecify.annotations.NullMarked;
