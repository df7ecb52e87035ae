package dev.pydx.cli;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;

/** The file of {@code -o}. It appears whole or not at all, and an old one stays until then. */
final class OutputFile {
  private final Path path;

  /** Fails at once if it cannot be written, so that no work is lost to that later. */
  OutputFile(Path path) {
    this.path = path.toAbsolutePath();
    if (Files.isDirectory(path)) {
      throw failure("it is a folder");
    }
    try {
      if (!isStream()) {
        Files.delete(Files.createFile(temporary()));
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  Path path() {
    return path;
  }

  void write(byte[] bytes) {
    try {
      if (isStream()) {
        Files.write(path, bytes, StandardOpenOption.APPEND);
        return;
      }
      Path temporary = temporary();
      try {
        Files.write(temporary, bytes, StandardOpenOption.CREATE_NEW);
        Files.move(temporary, destination(), StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(temporary);
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** A device, a pipe or a name such as /dev/stdout is written to, and never replaced. */
  private boolean isStream() {
    boolean descriptor = path.startsWith("/dev/fd") || path.toString().startsWith("/dev/std");
    return Files.exists(path) && (descriptor || !Files.isRegularFile(path));
  }

  private Path destination() throws IOException {
    return Files.exists(path) ? path.toRealPath() : path;
  }

  private Path temporary() throws IOException {
    return destination().resolveSibling(".pydx-" + Long.toHexString(System.nanoTime()) + ".tmp");
  }

  private static String reason(IOException e) {
    if (e instanceof NoSuchFileException) {
      return "its folder does not exist";
    } else if (e instanceof AccessDeniedException) {
      return "permission denied";
    }
    return String.valueOf(e instanceof FileSystemException it ? it.getReason() : e.getMessage());
  }

  Failure failure(IOException e) {
    return failure(reason(e));
  }

  private Failure failure(String reason) {
    return new Failure(
        Failure.OUTPUT_OR_INTERNAL,
        "cannot write " + path + ": " + reason + "; give -o another path");
  }
}
