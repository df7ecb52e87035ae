package dev.pydx.diagnose;

import dev.pydx.evidence.Crash;
import dev.pydx.evidence.ProcessEvidence;
import dev.pydx.report.Check;
import dev.pydx.report.Finding;
import dev.pydx.report.Finding.Severity;
import dev.pydx.report.Report;
import dev.pydx.report.Subject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** Judges processes one by one, and ranks what it found into a report. */
public final class Diagnosis {
  /**
   * The deepest cause comes first: one crash gets the finding of the first rule that explains it.
   */
  private static final List<CrashRule> CRASH_RULES =
      List.of(
          new Killed(),
          new IllegalInstruction(),
          new MappedFileFault(),
          new StackOverflow(),
          new ShutdownRace(),
          new DuplicateRuntime(),
          new TruncatedPointer(),
          new MissingThreadState(),
          new DoubleUntrack(),
          new OutOfMemory(),
          new UncaughtException(),
          new AbiMismatch(),
          new LibraryClash(),
          new AllocatorAbort(),
          new FatalError(),
          new NullDereference(),
          new InvalidAccess(),
          new RacingThread());

  private static final List<HazardRule> HAZARD_RULES =
      List.of(new DuplicateRuntime(), new LibraryClash(), new AbiMismatch());

  private static final Comparator<Finding> RANK =
      Comparator.comparing(Finding::severity).thenComparing(Finding::confidence);

  /** A finding, the index of the first process that had it, and how many had it. */
  private record Tally(Finding finding, int process, int count) {}

  private final boolean keepsRepeats;
  private final List<Subject> subjects = new ArrayList<>();
  private final Map<String, Tally> tallies = new LinkedHashMap<>();
  private final Map<String, Check> checks = new LinkedHashMap<>();

  /** Unless it {@code keepsRepeats}, a process that shows nothing new is only counted. */
  public Diagnosis(boolean keepsRepeats) {
    this.keepsRepeats = keepsRepeats;
  }

  /** Judges a process. The result is a report of it alone, if it showed a new finding. */
  public Optional<Report> add(ProcessEvidence process) {
    List<Check> own = new ArrayList<>();
    List<Finding> findings = judge(process, own);
    boolean news = false;
    for (Finding finding : findings) {
      String key = finding.severity() + finding.signature();
      news |= !tallies.containsKey(key);
      tallies.merge(
          key,
          new Tally(finding, subjects.size(), 1),
          (first, later) -> new Tally(first.finding(), first.process(), first.count() + 1));
    }
    if (news || keepsRepeats) {
      subjects.add(process.subject());
      own.forEach(this::note);
    }
    return news
        ? Optional.of(new Report(process.subject(), List.of(), findings, own))
        : Optional.empty();
  }

  /** Adds a check. Of several processes' results for one check, a failure stands. */
  public void note(Check check) {
    String key = check.result() == Check.Result.SKIPPED ? check.reason() : check.name();
    checks.merge(
        key, check, (first, later) -> first.result() == Check.Result.FAILED ? first : later);
  }

  public boolean isEmpty() {
    return subjects.isEmpty();
  }

  /** The report of all the processes that were added, of which there must be one. */
  public Report report() {
    List<Tally> ranked = new ArrayList<>(tallies.values());
    ranked.sort(Comparator.comparing(Tally::finding, RANK));
    int top = ranked.isEmpty() ? 0 : ranked.getFirst().process();
    List<Finding> findings = new ArrayList<>();
    for (Tally tally : ranked) {
      int process = tally.process();
      OptionalInt other =
          process == top
              ? OptionalInt.empty()
              : OptionalInt.of(process < top ? process : process - 1);
      findings.add(tally.finding().placed(other, tally.count()));
    }
    List<Subject> others = new ArrayList<>(subjects);
    Subject subject = others.remove(top);
    return new Report(subject, others, findings, List.copyOf(checks.values()));
  }

  private static List<Finding> judge(ProcessEvidence process, List<Check> checks) {
    List<Finding> findings = new ArrayList<>();
    Optional<Draft> verdict = process.crash().map(crash -> explain(process, crash));
    verdict.ifPresent(draft -> findings.add(draft.finish(Severity.ERROR)));
    if (verdict.isPresent()) {
      checks.add(new Check("crash", Check.Result.FAILED, findings.getFirst().summary()));
    } else {
      checks.add(new Check("crash", Check.Result.PASSED, "no crash"));
      checks.add(Check.skipped("hang", "pydx does not look for deadlocks or other hangs"));
    }
    for (HazardRule rule : HAZARD_RULES) {
      List<Draft> warnings = rule.warn(process);
      Check clean = rule.clean(process);
      for (Draft warning : warnings) {
        if (verdict.filter(draft -> draft.covers(warning)).isEmpty()) {
          findings.add(warning.finish(Severity.WARNING));
        }
      }
      Optional<Draft> failure =
          verdict.filter(draft -> draft.kind() == rule.kind()).or(warnings.stream()::findFirst);
      checks.add(
          failure
              .map(draft -> new Check(clean.name(), Check.Result.FAILED, draft.summary()))
              .orElse(clean));
    }
    checks.addAll(process.gaps());
    findings.sort(RANK);
    return findings;
  }

  private static Draft explain(ProcessEvidence process, Crash crash) {
    Draft draft =
        CRASH_RULES.stream()
            .flatMap(rule -> rule.explain(process, crash).stream())
            .findFirst()
            .orElseGet(() -> UnexplainedCrash.describe(process, crash));
    return Symptoms.addTo(draft, crash);
  }
}
