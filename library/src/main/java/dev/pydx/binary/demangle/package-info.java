/**
 * Turns the symbols of C++ and Rust back into source names, spelled as c++filt and gdb spell them.
 * A C++ name is parsed into a tree, its template parameters are bound, and the tree is printed.
 * Each step is bounded, and a name that any of them cannot handle is left as it is.
 */
@NullMarked
package dev.pydx.binary.demangle;

import org.jspecify.annotations.NullMarked;
