package dev.pydx.python;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * A runtime at one moment.
 *
 * @param threads every thread state of every interpreter
 * @param complete whether the lists of interpreters and of thread states were read to their ends,
 *     so that a thread with no entry in {@code threads} is known to have no state
 * @param finalizingThread the OS id of the thread that runs, or ran, finalisation
 * @param gilEnabled false for a free-threaded build that runs without its GIL
 * @param damage one line on what could not be read, if anything
 */
public record RuntimeState(
    PythonRuntime.Phase phase,
    List<PythonThread> threads,
    boolean complete,
    OptionalInt finalizingThread,
    boolean gilEnabled,
    Optional<String> damage) {}
