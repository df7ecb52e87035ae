package dev.pydx.evidence;

import java.util.List;

/**
 * A {@code multiprocessing.Pool} that expects results, although its own threads and all its workers
 * were asleep at the same time, each waiting to be given work.
 *
 * @param outstanding how many calls, such as a {@code map}, have no result yet
 * @param workers their pids
 * @param handlers the ids of the pool's own threads
 * @param reading whether a worker reads the task queue. If none does, all wait for its lock.
 */
public record IdlePool(
    int outstanding, List<Integer> workers, List<Integer> handlers, boolean reading) {}
