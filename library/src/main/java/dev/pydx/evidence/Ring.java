package dev.pydx.evidence;

import java.util.List;

/**
 * A linked list that closes on itself.
 *
 * @param offset of the link within a node
 * @param nodes the first few in order, from the one with the lowest address
 */
public record Ring(int length, long offset, List<Long> nodes) {}
