/** The 64-bit little-endian ELF format, from a file or from an image in memory. */
@NullMarked
package dev.pydx.binary.elf;

import org.jspecify.annotations.NullMarked;
