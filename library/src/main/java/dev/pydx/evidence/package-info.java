/**
 * The facts that rules reason from, as plain records. A fact that was not collected is absent or
 * UNKNOWN, and satisfies no rule.
 */
@NullMarked
package dev.pydx.evidence;

import org.jspecify.annotations.NullMarked;
