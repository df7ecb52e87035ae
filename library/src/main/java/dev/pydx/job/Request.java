package dev.pydx.job;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Which targets to read, and how.
 *
 * @param targets pids and files, as the user gave them
 * @param subprocesses whether a pid stands for its Python descendants too
 */
public record Request(
    List<String> targets,
    boolean nativeFrames,
    boolean locals,
    boolean tasks,
    boolean mayPause,
    boolean subprocesses,
    Optional<Path> sysroot,
    List<Path> symbolFolders) {}
