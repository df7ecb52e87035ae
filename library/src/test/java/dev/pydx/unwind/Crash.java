package dev.pydx.unwind;

import dev.pydx.target.LoadedModule;
import dev.pydx.target.Registers;
import dev.pydx.target.Target;
import dev.pydx.target.core.CoreTarget;
import dev.pydx.testing.Cores;
import dev.pydx.testing.NativePrograms;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The core of a process with one thread, opened for unwinding. */
final class Crash implements AutoCloseable {
  final Path core;
  final Target target;
  final Symbolizer symbolizer;
  final Registers registers;
  final NativeStack stack;

  Crash(Path core, Optional<Path> sysroot, Path... symbolFolders) {
    this.core = core;
    this.target = CoreTarget.open(core.toString(), sysroot);
    this.symbolizer = new Symbolizer(target, List.of(symbolFolders));
    this.registers =
        target.snapshot(
            Target.Detail.NATIVE_STACKS, threads -> threads.getFirst().registers().orElseThrow());
    this.stack = new Unwinder(target, symbolizer).unwind(registers);
  }

  static Crash of(Path library, String function, Path folder, Path... symbolFolders) {
    Path core = Cores.ofCrash(NativePrograms.call(library, function), folder);
    return new Crash(core, Optional.empty(), symbolFolders);
  }

  LoadedModule module(String name) {
    return target.addressSpace().modules().stream()
        .filter(module -> module.fileName().startsWith(name))
        .findFirst()
        .orElseThrow();
  }

  LoadedModule library() {
    return module("libcase.so");
  }

  /** The frames in the library under test. */
  List<NativeFrame> ownFrames() {
    LoadedModule library = library();
    return stack.frames().stream().filter(frame -> library.contains(frame.pc())).toList();
  }

  List<String> ownFunctions() {
    return ownFrames().stream().map(this::name).toList();
  }

  List<CodeLocation> ownLocations() {
    return ownFrames().stream()
        .flatMap(frame -> symbolizer.locate(frame.lookupAddress()).stream())
        .toList();
  }

  String name(NativeFrame frame) {
    return symbolizer.symbolName(frame.lookupAddress()).orElse("?");
  }

  @Override
  public void close() {
    symbolizer.close();
    target.close();
  }
}
