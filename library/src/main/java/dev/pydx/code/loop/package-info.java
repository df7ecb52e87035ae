/**
 * Decides whether a thread can leave the loop that it is in, by simulating its x86-64 code on a
 * copy of its state. The target runs none of it. What the simulation does not model becomes
 * unknown, and a branch on an unknown value is followed both ways. It knows nothing of Python or of
 * other threads.
 */
@NullMarked
package dev.pydx.code.loop;

import org.jspecify.annotations.NullMarked;
