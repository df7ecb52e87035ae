package dev.pydx.inspect.waits;

import dev.pydx.report.Wait;
import dev.pydx.target.KernelView;
import dev.pydx.target.NativeThread;
import dev.pydx.target.ProcessInfo;
import dev.pydx.target.Target;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds out what became of the thread whose id a lock records. */
final class Owners {
  private final ProcessInfo process;
  private final Optional<KernelView> kernel;
  private final Map<Integer, NativeThread> byOwnId = new HashMap<>();
  private int ownPid;

  Owners(Target target, List<NativeThread> threads) {
    this.process = target.process();
    this.kernel = target.kernel();
    this.ownPid = process.pid();
    for (NativeThread thread : threads) {
      byOwnId.put(thread.ownId(), thread);
      ownPid = thread.id() == process.pid() ? thread.ownId() : ownPid;
    }
  }

  /** The owner of a lock that other processes map too, if it is {@code shared}. */
  Wait.Owner of(int id, boolean shared, NativeThread waiter) {
    NativeThread thread = byOwnId.get(id);
    if (thread != null) {
      return owner(thread.id(), 0, Wait.State.ALIVE);
    }
    return shared ? elsewhere(id) : missing(id, waiter);
  }

  private Wait.Owner elsewhere(int id) {
    if (kernel.isEmpty() || ownPid != process.pid()) {
      return owner(id, 0, Wait.State.UNKNOWN);
    }
    int pid = kernel.get().processOf(id);
    return owner(id, pid, pid == 0 ? Wait.State.EXITED : Wait.State.ALIVE);
  }

  private Wait.Owner missing(int id, NativeThread waiter) {
    int parent = process.parentPid();
    boolean parents = id == parent && ownPid == process.pid();
    if (parents && waiter.id() != process.pid()) {
      // The thread that forked lives on as the main thread, and may yet unlock what it held.
      return owner(process.pid(), 0, Wait.State.ALIVE);
    } else if (parents || (kernel.isPresent() && kernel.get().isThreadOfParent(id))) {
      return owner(id, parent, Wait.State.BEFORE_FORK);
    }
    // Ids are given out in rising order, so a lower one is older than the process.
    return owner(
        id, 0, process.forked() && id < ownPid ? Wait.State.BEFORE_FORK : Wait.State.EXITED);
  }

  private static Wait.Owner owner(int thread, int process, Wait.State state) {
    return new Wait.Owner(thread, process, state, Wait.Basis.RECORDED, Optional.empty());
  }
}
