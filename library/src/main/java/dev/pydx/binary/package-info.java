/**
 * Bounds-checked access to untrusted bytes. Its subpackages read file formats and know nothing of
 * Python or of processes.
 */
@NullMarked
package dev.pydx.binary;

import org.jspecify.annotations.NullMarked;
