package org.lotuspick.imaging;

import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.lotuspick.api.BadInputException;

/// The files with image extensions at any depth below a directory, unordered. Hidden files and
/// hidden subdirectories are skipped.
///
/// @param unsupportedFiles images in unsupported formats
/// @param errorsByPath the subdirectories and files whose entries cannot be read
public record ImageFiles(
    List<Path> images, List<Path> unsupportedFiles, Map<Path, IOException> errorsByPath) {
  /// Follows symbolic links, and skips cycles.
  public static ImageFiles list(Path root, Predicate<Path> isExcludedDirectory) {
    ImageFiles files = new ImageFiles(new ArrayList<>(), new ArrayList<>(), new TreeMap<>());
    var visitor =
        new SimpleFileVisitor<Path>() {
          @Override
          public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
            return isHidden(directory) || isExcludedDirectory.test(directory)
                ? FileVisitResult.SKIP_SUBTREE
                : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (ImageCodec.isImage(file)) {
              files.images.add(file);
            } else if (ImageCodec.isUnsupportedImage(file)) {
              files.unsupportedFiles.add(file);
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException cause) throws IOException {
            if (file.equals(root)) {
              throw cause;
            }
            if (!(cause instanceof FileSystemLoopException) && !isHidden(file)) {
              files.errorsByPath.put(file, cause);
            }
            return FileVisitResult.CONTINUE;
          }

          private boolean isHidden(Path path) {
            return !path.equals(root) && String.valueOf(path.getFileName()).startsWith(".");
          }
        };
    try {
      Files.walkFileTree(root, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, visitor);
    } catch (IOException e) {
      throw BadInputException.of(root, e);
    }
    return files;
  }
}
