package dev.pydx.python.sync;

import java.util.Optional;

/**
 * What a thread waits for, as Python code knows it.
 *
 * @param object the address of what the program called, such as an Event rather than its lock
 */
public record PythonWait(Kind kind, long object, Optional<String> name, Optional<Holder> holder) {
  public enum Kind {
    LOCK,
    RLOCK,
    CONDITION,
    EVENT,
    SEMAPHORE,
    QUEUE,
    FUTURE,
    JOIN,
    IMPORT_LOCK,
    MULTIPROCESSING_LOCK
  }
}
