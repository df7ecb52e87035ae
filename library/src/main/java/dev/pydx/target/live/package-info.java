/** A running Linux process, read through /proc. */
@NullMarked
package dev.pydx.target.live;

import org.jspecify.annotations.NullMarked;
