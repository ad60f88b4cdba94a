package org.lotuspick.commands.research.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.lotuspick.api.BadInputException;
import org.lotuspick.support.io.Directories;
import org.lotuspick.training.FileLocks;

/// Writes a directory through a hidden staging directory. A partially written dataset would appear
/// valid, with its unlabeled images as background.
final class StagingDirectory {
  private static final String STAGING_SUFFIX = ".partial";
  private static final String LOCK_FILE_NAME = "lock";

  private StagingDirectory() {}

  /// Calls `writer` with a staging directory and then renames that to `directory`. An existing
  /// `directory` may be a mount point or a working directory, so the entries are moved into it
  /// instead. Files from an interrupted attempt are deleted.
  ///
  /// @param lockFactory [FileLocks#tryLock]
  static <T> T writeAtomically(
      BiFunction<Path, String, Optional<FileLocks.Lock>> lockFactory,
      Path directory,
      Function<Path, T> writer) {
    Path stagingDirectory =
        Files.isDirectory(directory)
            ? directory.resolve(STAGING_SUFFIX)
            : directory.resolveSibling("." + directory.getFileName() + STAGING_SUFFIX);
    Path contentDirectory = stagingDirectory.resolve("content");
    try {
      Directories.requireAbsentOrEmpty(directory, STAGING_SUFFIX);
      FileLocks.Lock lock =
          lockFactory
              .apply(stagingDirectory, LOCK_FILE_NAME)
              .orElseThrow(() ->
                  new BadInputException(
                      directory + ": another command is writing to this directory"));
      try (lock) {
        try {
          Directories.deleteRecursively(contentDirectory);
          T result = writer.apply(Files.createDirectory(contentDirectory));
          Directories.requireAbsentOrEmpty(directory, STAGING_SUFFIX);
          moveContent(contentDirectory, directory);
          return result;
        } finally {
          Directories.deleteRecursively(contentDirectory);
          // After the release, it could be the lock file of the next command.
          stagingDirectory.resolve(LOCK_FILE_NAME).toFile().delete();
        }
      } finally {
        // Best effort: it fails, harmlessly, if the next command has already created its lock file.
        stagingDirectory.toFile().delete();
      }
    } catch (IOException e) {
      throw BadInputException.of(directory, e);
    }
  }

  private static void moveContent(Path contentDirectory, Path directory) throws IOException {
    if (!Files.exists(directory)) {
      Files.move(contentDirectory, directory);
      return;
    }
    for (Path entry : Directories.listEntries(contentDirectory)) {
      Files.move(entry, directory.resolve(entry.getFileName()));
    }
  }
}
