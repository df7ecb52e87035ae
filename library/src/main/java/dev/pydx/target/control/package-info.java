/**
 * Starts, follows, pauses and resumes processes. It is the only home of foreign calls. What is
 * public here is the same on every operating system; the rest is Linux on x86-64.
 */
@NullMarked
package dev.pydx.target.control;

import org.jspecify.annotations.NullMarked;
