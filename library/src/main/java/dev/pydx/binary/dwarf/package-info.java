/**
 * DWARF 2 to 5: call frame information, expressions, line programs and the entries that describe
 * functions. Addresses are those of link time. Everything is parsed on demand.
 */
@NullMarked
package dev.pydx.binary.dwarf;

import org.jspecify.annotations.NullMarked;
