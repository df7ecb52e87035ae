/**
 * Where each release of CPython keeps its fields, as generated data. Knows no target, and nothing
 * of what the fields mean. docs/layouts.md says how the data is made.
 */
@NullMarked
package dev.pydx.python.layout;

import org.jspecify.annotations.NullMarked;
