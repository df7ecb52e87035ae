/**
 * Python's own locks, queues and joins: which object a blocked thread is parked on, who holds it,
 * and what the program calls it. All of it is read after the pause, one snapshot at a time.
 */
@NullMarked
package dev.pydx.python.sync;

import org.jspecify.annotations.NullMarked;
