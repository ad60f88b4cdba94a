package org.lotuspick.support.io;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;

/// Lists, checks and deletes directories. An I/O error becomes a [BadInputException].
public final class Directories {
  private Directories() {}

  /// The sorted entries of `directory`; empty if it is not a directory.
  public static List<Path> listEntries(Path directory) {
    try (Stream<Path> entries =
        Files.isDirectory(directory) ? Files.list(directory) : Stream.empty()) {
      return entries.sorted().toList();
    } catch (IOException e) {
      throw BadInputException.of(directory, e);
    }
  }

  /// Throws unless `directory` is absent, or has no entries other than `ignoredNames`.
  public static void requireAbsentOrEmpty(Path directory, String... ignoredNames) {
    if (Files.exists(directory) && !Files.isDirectory(directory)) {
      throw new BadInputException(directory + ": exists and is not a directory");
    }
    if (!listEntries(directory).stream()
        .allMatch(entry -> Stream.of(ignoredNames).anyMatch(entry::endsWith))) {
      throw new BadInputException(directory + ": the directory is not empty; write into a new one");
    }
  }

  /// Deletes the file or directory tree at `root`, if any, without following symbolic links.
  public static void deleteRecursively(Path root) {
    try (Stream<Path> files = Files.exists(root) ? Files.walk(root) : Stream.empty()) {
      for (Path file : files.toList().reversed()) {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw BadInputException.of(root, e);
    }
  }
}
