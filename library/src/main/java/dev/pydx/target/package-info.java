/**
 * A read-only view of a process: memory, modules, threads and registers. One subpackage per source.
 * Knows nothing of Python.
 */
@NullMarked
package dev.pydx.target;

import org.jspecify.annotations.NullMarked;
