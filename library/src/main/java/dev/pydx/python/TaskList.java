package dev.pydx.python;

import java.util.List;

/**
 * The tasks of a runtime at one moment.
 *
 * @param skipped a line for each thing that could not be read
 */
public record TaskList(List<PythonTask> tasks, List<String> skipped) {}
