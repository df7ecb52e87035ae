/**
 * Writes a live process to a capture: an ELF core that also carries the binaries and sources that
 * pydx needs to read it. docs/cores.md has the format, and {@code target.core} the reader.
 */
@NullMarked
package dev.pydx.capture;

import org.jspecify.annotations.NullMarked;
