/**
 * What x86-64 machine code does: which memory an instruction uses, and where a value came from. The
 * decoder is slow to load, so only a crash pays for it.
 */
@NullMarked
package dev.pydx.code;

import org.jspecify.annotations.NullMarked;
