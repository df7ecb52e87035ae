package dev.pydx.target.control;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A thread that does one request at a time. An executor would add milliseconds to each start. */
final class TracerThread implements AutoCloseable {
  private final Semaphore asked = new Semaphore(0);
  private final Semaphore answered = new Semaphore(0);

  /** The semaphores order each access to these. A null request ends the thread. */
  private @Nullable Runnable request;

  private @Nullable Throwable failure;

  TracerThread() {
    Thread thread = new Thread(this::serve, "pydx-tracer");
    thread.setDaemon(true);
    thread.start();
  }

  <T> T call(Supplier<T> work) {
    List<T> answer = new ArrayList<>();
    run(() -> answer.add(work.get()));
    return answer.getFirst();
  }

  /** Waits until the work is done, and throws what it threw. */
  void run(Runnable work) {
    request = work;
    failure = null;
    asked.release();
    answered.acquireUninterruptibly();
    if (failure instanceof RuntimeException exception) {
      throw exception;
    }
    if (failure instanceof Error error) {
      throw error;
    }
  }

  @Override
  public void close() {
    request = null;
    asked.release();
  }

  private void serve() {
    asked.acquireUninterruptibly();
    while (request != null) {
      try {
        request.run();
      } catch (RuntimeException | Error e) {
        failure = e;
      }
      answered.release();
      asked.acquireUninterruptibly();
    }
  }
}
