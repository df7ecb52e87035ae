package dev.pydx.evidence;

/**
 * An extension that was built for another Python than the one that runs.
 *
 * @param builtFor as in "Python 3.11"
 * @param sign what shows it, as a clause
 * @param headerDiffers whether the two disagree on the header of every object
 */
public record ForeignBuild(Binary binary, String builtFor, String sign, boolean headerDiffers) {}
