package org.lotuspick.it;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.lotuspick.testkit.TestDataPaths;

/// Recursive directory operations for test setup.
final class DirectoryTrees {
  /// Files as releases wrote them. They are never changed; see `docs/formats.md`.
  static final Path STORED_FILES_DIRECTORY =
      TestDataPaths.getCheckoutDirectory().resolve("it-tests/stored");

  private DirectoryTrees() {}

  /// Returns `root` and all its descendants, parents first.
  static List<Path> listRecursively(Path root) {
    try (Stream<Path> paths = Files.exists(root) ? Files.walk(root) : Stream.empty()) {
      return paths.sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Path copyRecursively(Path source, Path destination) throws IOException {
    Files.createDirectories(destination.getParent());
    for (Path path : listRecursively(source)) {
      Files.copy(path, destination.resolve(source.relativize(path)));
    }
    return destination;
  }

  static void deleteRecursively(Path root) throws IOException {
    for (Path path : listRecursively(root).reversed()) {
      Files.delete(path);
    }
  }
}
