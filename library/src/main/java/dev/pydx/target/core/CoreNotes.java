package dev.pydx.target.core;

import dev.pydx.binary.Bytes;
import dev.pydx.binary.Cursor;
import dev.pydx.binary.FormatException;
import dev.pydx.binary.elf.Note;
import dev.pydx.target.FatalSignal;
import dev.pydx.target.NativeThread;
import dev.pydx.target.SignalInfo;
import dev.pydx.target.X64;
import dev.pydx.target.proc.Stat;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What a core's notes say of the process (Linux, fs/binfmt_elf.c and linux/elfcore.h). In a
 * truncated core any of it may be absent.
 */
final class CoreNotes {
  private static final int FILE_ENTRY_SIZE = 3 * Long.BYTES;

  /**
   * SIGQUIT, SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGSEGV, SIGXCPU, SIGXFSZ and SIGSYS: those that dump
   * core, but for SIGTRAP, which in a debugger is a breakpoint.
   */
  private static final List<Integer> CRASH_SIGNALS = List.of(3, 4, 6, 7, 8, 11, 24, 25, 31);

  /** A range that a file is mapped to. The path may end in the kernel's "(deleted)". */
  record MappedFile(long start, long end, long offset, String path) {}

  private final List<NativeThread> threads = new ArrayList<>();
  private final List<MappedFile> files = new ArrayList<>();
  private final List<Note> ofCapture = new ArrayList<>();
  private Bytes auxiliaryVector = Bytes.EMPTY;
  private Optional<SignalInfo> firstSignalInfo = Optional.empty();
  private int firstSignal;
  private boolean fromDebugger;
  private boolean forked;
  private int pid;
  private int parentPid;
  private String name = "";
  private String arguments = "";

  /** Throws {@link FormatException} if a note is smaller than its contents. */
  CoreNotes(List<Note> notes) {
    for (Note note : notes) {
      if (note.owner().equals("CORE")) {
        read(note.type(), note.data());
      } else if (note.owner().equals(CaptureFormat.NOTE_OWNER)) {
        ofCapture.add(note);
      }
    }
    for (int i = 0; i < threads.size() && !name.isEmpty(); i++) {
      NativeThread thread = threads.get(i);
      if (thread.id() == pid) {
        threads.set(i, named(thread));
      }
    }
  }

  /** The thread that took the signal comes first. */
  List<NativeThread> threads() {
    return List.copyOf(threads);
  }

  List<MappedFile> files() {
    return files;
  }

  /** The notes of pydx's own, which only a capture has. */
  List<Note> ofCapture() {
    return ofCapture;
  }

  Bytes auxiliaryVector() {
    return auxiliaryVector;
  }

  boolean fromDebugger() {
    return fromDebugger;
  }

  boolean forked() {
    return forked;
  }

  int pid() {
    return pid;
  }

  int parentPid() {
    return parentPid;
  }

  /** The first 80 bytes of the command line, in which nothing tells a space from a word's end. */
  List<String> shortCommand() {
    return arguments.isEmpty() ? List.of() : List.of(arguments.split(" "));
  }

  /** A debugger records whatever stopped the process, which for a healthy one is no crash. */
  Optional<FatalSignal> fatalSignal() {
    if (firstSignal == 0 || (fromDebugger && !CRASH_SIGNALS.contains(firstSignal))) {
      return Optional.empty();
    }
    SignalInfo info =
        firstSignalInfo.isPresent() && firstSignalInfo.get().number() == firstSignal
            ? firstSignalInfo.get()
            : new SignalInfo(firstSignal, 0, 0, 0);
    return Optional.of(new FatalSignal(threads.getFirst().id(), info, Optional.empty()));
  }

  private void read(int type, Bytes data) {
    switch (type) {
      case CoreLayout.NT_PRSTATUS -> readThread(data);
      case CoreLayout.NT_PRPSINFO -> readProcess(data);
      case CoreLayout.NT_AUXV -> auxiliaryVector = data;
      case CoreLayout.NT_FILE -> readFiles(data);
      case CoreLayout.NT_SIGINFO -> {
        if (threads.size() == 1) {
          firstSignalInfo = Optional.of(SignalInfo.read(data));
        }
      }
      default -> {}
    }
  }

  private void readThread(Bytes status) {
    Bytes registers = status.slice(CoreLayout.STATUS_REGISTERS, X64.REGISTER_SET_SIZE);
    int id = status.i32(CoreLayout.STATUS_THREAD);
    if (threads.isEmpty()) {
      firstSignal = status.u16(CoreLayout.STATUS_SIGNAL);
      parentPid = parentPid == 0 ? status.i32(CoreLayout.STATUS_PARENT) : parentPid;
    }
    threads.add(
        new NativeThread(
            id,
            id,
            Optional.empty(),
            Optional.of(X64.INSTANCE.registers(registers)),
            OptionalLong.of(X64.INSTANCE.threadPointer(registers)),
            X64.INSTANCE.systemCall(registers)));
  }

  private void readProcess(Bytes info) {
    // Linux puts this note after the first thread's, and gdb before.
    fromDebugger = threads.isEmpty();
    forked = Stat.forked(info.i64(CoreLayout.INFO_FLAGS));
    pid = info.i32(CoreLayout.INFO_PID);
    parentPid = info.i32(CoreLayout.INFO_PARENT);
    name = info.slice(CoreLayout.INFO_NAME, CoreLayout.INFO_NAME_SIZE).cString(0);
    arguments =
        info.slice(CoreLayout.INFO_ARGUMENTS, CoreLayout.INFO_ARGUMENTS_SIZE).cString(0).strip();
  }

  private void readFiles(Bytes data) {
    Cursor ranges = new Cursor(data, 0);
    long count = ranges.i64();
    long offsetUnit = ranges.i64();
    if (count < 0 || count > data.size() / FILE_ENTRY_SIZE) {
      throw new FormatException("the list of files is shorter than its count");
    }
    Cursor paths = new Cursor(data, ranges.position() + count * FILE_ENTRY_SIZE);
    for (long i = 0; i < count; i++) {
      files.add(
          new MappedFile(ranges.i64(), ranges.i64(), ranges.i64() * offsetUnit, paths.cString()));
    }
  }

  /** A core records the name of the main thread alone. */
  private NativeThread named(NativeThread thread) {
    return new NativeThread(
        thread.id(),
        thread.ownId(),
        Optional.of(name),
        thread.registers(),
        thread.threadPointer(),
        thread.systemCall());
  }
}
