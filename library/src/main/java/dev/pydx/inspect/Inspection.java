package dev.pydx.inspect;

import dev.pydx.evidence.Crash;
import dev.pydx.evidence.ProcessEvidence;
import dev.pydx.evidence.Signal;
import dev.pydx.inspect.binaries.Binaries;
import dev.pydx.inspect.binaries.DuplicateCollector;
import dev.pydx.inspect.binaries.ForeignBuildCollector;
import dev.pydx.python.PythonRuntime;
import dev.pydx.python.PythonVersion;
import dev.pydx.report.Check;
import dev.pydx.report.RuntimeSummary;
import dev.pydx.report.Subject;
import dev.pydx.report.TargetSummary;
import dev.pydx.report.ThreadStack;
import dev.pydx.target.FatalSignal;
import dev.pydx.target.Limitation;
import dev.pydx.target.NativeThread;
import dev.pydx.target.ProcessInfo;
import dev.pydx.target.Target;
import dev.pydx.unwind.NativeStack;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One look at a process. Making it takes the snapshot; all else is done with the target running.
 */
public final class Inspection implements AutoCloseable {
  private final Target target;
  private final Snapshot snapshot;
  private final @Nullable NativeCode code;
  private final int crashedThread;
  private final List<ThreadView> views;

  public Inspection(Target target, List<PythonRuntime> runtimes, Options options) {
    this.target = target;
    this.code = options.nativeFrames() ? new NativeCode(target, options.symbolFolders()) : null;
    this.snapshot = Snapshot.take(target, runtimes, options);
    this.crashedThread = target.fatalSignal().map(FatalSignal::thread).orElse(-1);
    this.views = ThreadViews.of(snapshot, crashedThread, this::unwind);
  }

  private Optional<NativeStack> unwind(NativeThread thread) {
    return code == null ? Optional.empty() : thread.registers().map(code::unwind);
  }

  /** The process and its stacks. */
  public Subject subject() {
    ProcessInfo process = target.process();
    TargetSummary summary =
        new TargetSummary(
            TargetSummary.Kind.valueOf(process.kind().name()),
            process.source(),
            process.pid(),
            process.parentPid(),
            process.command(),
            target.fatalSignal().map(fatal -> Signal.nameOf(fatal.info().number())));
    List<RuntimeSummary> runtimes = new ArrayList<>();
    for (Snapshot.Reading reading : snapshot.readings()) {
      runtimes.add(summarize(reading));
    }
    StackCollector stacks = new StackCollector(code, snapshot.knowsAllStates());
    List<ThreadStack> threads = new ArrayList<>();
    for (ThreadView view : views) {
      threads.add(stacks.collect(view, view.id() == crashedThread));
    }
    return new Subject(summary, runtimes, threads);
  }

  static RuntimeSummary summarize(Snapshot.Reading reading) {
    PythonRuntime runtime = reading.runtime();
    return new RuntimeSummary(
        "cpython",
        runtime.version().map(PythonVersion::toString),
        runtime.module().path(),
        runtime.freeThreaded(),
        RuntimeSummary.Phase.valueOf(reading.state().phase().name()));
  }

  /** All that the rules need. The inspection must have been made with native frames. */
  public ProcessEvidence evidence() {
    NativeCode natives = Objects.requireNonNull(code);
    List<PythonRuntime> runtimes =
        snapshot.readings().stream().map(Snapshot.Reading::runtime).toList();
    Binaries binaries = new Binaries(target, runtimes);
    Optional<Crash> crash =
        target
            .fatalSignal()
            .map(new CrashCollector(target, snapshot, views, natives, binaries)::collect);
    return new ProcessEvidence(
        subject(),
        crash,
        RuntimeCollector.collect(snapshot, binaries),
        new DuplicateCollector(target, binaries).collect(),
        new ForeignBuildCollector(target, binaries).collect(crash),
        gaps());
  }

  /** What could not be read. Ask last, since reading is what finds it. */
  public List<Check> gaps() {
    List<Limitation> limitations = new ArrayList<>(target.limitations());
    if (code != null) {
      limitations.addAll(code.limitations());
    }
    List<Check> gaps = new ArrayList<>();
    for (Limitation limitation : limitations) {
      gaps.add(Check.skipped(limitation.topic(), limitation.reason()));
    }
    for (Snapshot.Reading reading : snapshot.readings()) {
      Optional<String> reason = reading.runtime().unsupported().or(reading.state()::damage);
      reason.ifPresent(line -> gaps.add(Check.skipped("python", line)));
    }
    return gaps;
  }

  @Override
  public void close() {
    if (code != null) {
      code.close();
    }
  }
}
