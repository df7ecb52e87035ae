/** What a process has loaded: each binary's part, origin, copies and intended Python. */
@NullMarked
package dev.pydx.inspect.binaries;

import org.jspecify.annotations.NullMarked;
