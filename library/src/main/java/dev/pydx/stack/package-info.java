/** Puts a thread's Python frames among its native frames, in true call order. */
@NullMarked
package dev.pydx.stack;

import org.jspecify.annotations.NullMarked;
