/** The messages and exceptions that a process which aborted leaves in its memory. */
@NullMarked
package dev.pydx.inspect.abort;

import org.jspecify.annotations.NullMarked;
