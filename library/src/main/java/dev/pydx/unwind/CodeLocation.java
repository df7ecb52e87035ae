package dev.pydx.unwind;

import java.util.Optional;

/**
 * A place in native source code.
 *
 * @param function demangled, and without a compiler's suffix such as ".cold" or ".lto_priv.0"
 * @param line 0 if unknown
 * @param inlined whether the function was inlined into that of the next location
 */
public record CodeLocation(
    Optional<String> function, Optional<String> file, int line, boolean inlined) {}
