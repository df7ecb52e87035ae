/** Turns a target into stacks and evidence, by one small collector per topic. It judges nothing. */
@NullMarked
package dev.pydx.inspect;

import org.jspecify.annotations.NullMarked;
