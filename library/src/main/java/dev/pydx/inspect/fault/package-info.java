/** Where a crash began, and what the faulting instruction was after. */
@NullMarked
package dev.pydx.inspect.fault;

import org.jspecify.annotations.NullMarked;
