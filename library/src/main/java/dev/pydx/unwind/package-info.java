/** Native stacks, and the names and lines of native code. Knows nothing of Python. */
@NullMarked
package dev.pydx.unwind;

import org.jspecify.annotations.NullMarked;
