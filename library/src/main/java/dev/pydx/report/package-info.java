/**
 * What pydx tells its user, as plain records that mirror the JSON. An unknown value is absent,
 * never guessed.
 */
@NullMarked
package dev.pydx.report;

import org.jspecify.annotations.NullMarked;
