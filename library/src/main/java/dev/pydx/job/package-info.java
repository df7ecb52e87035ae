/** One class per command: open the targets, collect, judge. */
@NullMarked
package dev.pydx.job;

import org.jspecify.annotations.NullMarked;
