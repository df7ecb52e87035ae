/**
 * Compressed streams, told apart by their first bytes. A decompressor is loaded only when a stream
 * needs it. Knows nothing of what the streams hold.
 */
@NullMarked
package dev.pydx.binary.compress;

import org.jspecify.annotations.NullMarked;
