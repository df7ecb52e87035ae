/** Parses arguments, starts a job, and prints. */
@NullMarked
package dev.pydx.cli;

import org.jspecify.annotations.NullMarked;
