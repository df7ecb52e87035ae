/** What Linux says of a process in /proc, as proc(5) describes it. Reading it disturbs nothing. */
@NullMarked
package dev.pydx.target.proc;

import org.jspecify.annotations.NullMarked;
