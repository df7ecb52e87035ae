/**
 * What a thread waits for beneath Python, from its system call and the memory that the call names.
 * It needs no symbols of the C library, and reports a kind of lock only if every member fits.
 */
@NullMarked
package dev.pydx.inspect.waits;

import org.jspecify.annotations.NullMarked;
