package dev.pydx.evidence;

/**
 * What a thread did between two snapshots. The wake-ups that pausing it causes are not counted.
 *
 * @param nanos the length of the interval
 * @param switches how often it left a CPU
 * @param sleeps how many of those times were to wait for something. A thread that waits for the GIL
 *     does so every few milliseconds.
 * @param stoodStill whether it was asleep at both ends and never ran in between
 */
public record Progress(long nanos, long cpuNanos, long switches, long sleeps, boolean stoodStill) {}
