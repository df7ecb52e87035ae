/**
 * An ELF core file, written by Linux or by gdb, plain or compressed, whole or cut short. It finds
 * the binaries that hold what the core leaves out, and says what is missing.
 */
@NullMarked
package dev.pydx.target.core;

import org.jspecify.annotations.NullMarked;
