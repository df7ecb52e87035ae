package dev.pydx.evidence;

import dev.pydx.report.RuntimeSummary;
import java.util.List;
import java.util.OptionalInt;

/**
 * A Python runtime and what depends on it. The lists are empty for the one that runs.
 *
 * @param neededBy the binaries that are linked against it
 * @param boundBy the binaries in which the loader resolved an import to it
 */
public record RuntimeCopy(
    RuntimeSummary summary,
    Binary binary,
    OptionalInt finalizingThread,
    boolean gilEnabled,
    List<Binary> neededBy,
    List<Binary> boundBy) {}
