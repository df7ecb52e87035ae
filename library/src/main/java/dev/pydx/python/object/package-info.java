/**
 * Python objects in target memory: types, strings, containers, and bounded reprs of them. Knows
 * nothing of threads or frames. What is not the object that was asked for throws {@code
 * MemoryFault}, like memory that cannot be read.
 */
@NullMarked
package dev.pydx.python.object;

import org.jspecify.annotations.NullMarked;
