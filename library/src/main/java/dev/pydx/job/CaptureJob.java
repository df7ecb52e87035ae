package dev.pydx.job;

import dev.pydx.capture.Capture;
import dev.pydx.inspect.Inspection;
import dev.pydx.inspect.Options;
import dev.pydx.python.Runtimes;
import dev.pydx.report.Frame;
import dev.pydx.report.Subject;
import dev.pydx.report.ThreadStack;
import dev.pydx.target.Limitation;
import dev.pydx.target.Target;
import dev.pydx.target.live.LiveTarget;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** {@code pydx capture}: a core of a live process that can be read with none of its files. */
public final class CaptureJob {
  private static final Options EVERYTHING = new Options(true, false, true, List.of());

  private CaptureJob() {}

  /**
   * Returns a line for each thing that the capture lacks.
   *
   * @throws IOException if the file cannot be written
   */
  public static List<String> run(int pid, boolean mayPause, Path output) throws IOException {
    try (Target live = LiveTarget.open(pid, mayPause)) {
      Targets.requirePython(live);
      List<Limitation> limitations = Capture.write(live, mayPause, output, CaptureJob::analyse);
      return limitations.stream().map(Limitation::reason).toList();
    }
  }

  /** Collects what a diagnosis would, and returns the modules that its stacks pass through. */
  private static Set<String> analyse(Target copy) {
    Set<String> modules = new HashSet<>();
    try (Inspection inspection = new Inspection(copy, Runtimes.find(copy), EVERYTHING)) {
      Subject subject = inspection.evidence().subject();
      subject.runtimes().forEach(runtime -> modules.add(runtime.path()));
      for (ThreadStack thread : subject.threads()) {
        for (Frame frame : thread.frames()) {
          if (frame instanceof Frame.Native call) {
            call.module().ifPresent(modules::add);
          }
        }
      }
    }
    return modules;
  }
}
