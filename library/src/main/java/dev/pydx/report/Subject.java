package dev.pydx.report;

import java.util.List;

/**
 * One process in a report.
 *
 * @param runtimes the one that runs comes first
 * @param threads a crashed one comes first
 */
public record Subject(
    TargetSummary target, List<RuntimeSummary> runtimes, List<ThreadStack> threads) {}
