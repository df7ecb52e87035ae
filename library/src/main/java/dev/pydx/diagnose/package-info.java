/**
 * The rules: evidence in, findings out. A rule reads no memory, and {@link
 * dev.pydx.diagnose.Diagnosis} alone ranks them.
 */
@NullMarked
package dev.pydx.diagnose;

import org.jspecify.annotations.NullMarked;
