package dev.pydx.inspect;

import dev.pydx.python.PythonThread;
import dev.pydx.report.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Says what each thread of a snapshot waits for. */
final class WaitCollector {
  private final List<ThreadView> views;

  WaitCollector(List<ThreadView> views) {
    this.views = views;
  }

  Optional<Wait> of(ThreadView view) {
    Optional<Wait> beneath = beneath(view);
    if (beneath.isEmpty() || beneath.get().kind() == Wait.Kind.GIL) {
      return beneath;
    }
    Optional<Wait> python = python(view, beneath.get());
    return python.isPresent() ? python : beneath;
  }

  /**
   * The wait as Python code knows it, which takes precedence over the wait {@code beneath} it. That
   * is never the GIL. It has the address of a semaphore or a PyMutex, and says whether it is timed.
   */
  @SuppressWarnings("UnusedVariable")
  private Optional<Wait> python(ThreadView view, Wait beneath) {
    return Optional.empty();
  }

  private Optional<Wait> beneath(ThreadView view) {
    if (view.gil() != PythonThread.Gil.WAITING) {
      return Optional.empty();
    }
    List<Wait.Owner> holders = new ArrayList<>();
    for (ThreadView other : views) {
      if (other.gil() == PythonThread.Gil.HELD && other.id() != 0) {
        holders.add(Wait.Owner.thread(other.id(), Wait.Basis.RECORDED, Optional.empty()));
      }
    }
    return Optional.of(Wait.of(Wait.Kind.GIL, 0, false).ownedBy(holders));
  }
}
