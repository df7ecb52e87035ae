package dev.pydx.target.control;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntPredicate;
import java.util.function.Supplier;

/**
 * Runs each request on the tracer thread. ptrace can detach only a stopped thread, but the kernel
 * detaches all the others, without waking them, when that thread ends.
 */
final class LinuxControl implements Control {
  private final ExecutorService tracer =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().name("pydx-tracer").daemon().factory());
  private final Kernel kernel = onTracer(Kernel::new);
  private final Ptrace ptrace = onTracer(() -> new Ptrace(kernel));
  private final Attachment attachment = new Attachment(ptrace);

  @Override
  public int supervise(List<String> command, boolean follow, Events events) {
    return onTracer(() -> Supervision.run(kernel, ptrace, command, follow, events));
  }

  @Override
  public Pause pause(List<Integer> threads, IntPredicate stillWanted, Duration deadline) {
    return onTracer(() -> attachment.pause(threads, stillWanted, deadline));
  }

  @Override
  public void resume() {
    await(CompletableFuture.runAsync(attachment::resume, tracer));
  }

  @Override
  public void close() {
    try (tracer) {
      resume();
      await(CompletableFuture.runAsync(kernel::close, tracer));
    }
  }

  private <T> T onTracer(Supplier<T> request) {
    return await(CompletableFuture.supplyAsync(request, tracer));
  }

  private static <T> T await(CompletableFuture<T> answer) {
    try {
      return answer.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
