package org.lotuspick.formats.internal.files;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.ClassNames;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.SplitNames;
import org.lotuspick.imaging.ImageCodec;

/// Lists directories without their hidden files, and compares file names case-insensitively.
public final class DirectoryScanner {
  /// The maximum directory depth that format detection searches.
  private static final int DETECTION_MAX_DEPTH = 4;

  /// The maximum number of files per directory that format detection opens.
  private static final int DETECTION_MAX_FILE_COUNT = 20;

  private static final int MAX_DEPTH = 32;
  private static final Pattern LABEL_FILE = Pattern.compile("(?is).*\\.(txt|json|xml)");

  private DirectoryScanner() {}

  /// The file name, normalized for case-insensitive comparison.
  public static String getNormalizedName(Path file) {
    return ClassNames.toKey(String.valueOf(file.getFileName()));
  }

  /// The parent directory of `file`; the empty path if it has no parent component.
  public static Path getDirectory(Path file) {
    return file.resolveSibling("");
  }

  /// The entries of `directory`, sorted by name; empty if it does not exist.
  public static List<Path> listEntries(Path directory) {
    if (!Files.isDirectory(directory)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(directory)) {
      return files
          .filter(file -> !String.valueOf(file.getFileName()).startsWith("."))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw BadInputException.of(directory, e);
    }
  }

  /// All files at or below `path`, sorted.
  public static List<Path> listFilesRecursively(Path path) {
    return walkDirectories(path, MAX_DEPTH, new HashSet<>())
        .flatMap(List::stream)
        .sorted()
        .toList();
  }

  /// Whether `predicate` matches one of the first files with `extension` in any directory. False
  /// for a complete YOLO dataset, even if it contains the files it was converted from.
  public static boolean containsMatchingFile(
      Path path, String extension, Predicate<Path> predicate) {
    return !isYoloDataset(path)
        && walkDirectories(path, DETECTION_MAX_DEPTH, new HashSet<>())
            .flatMap(files ->
                files.stream()
                    .filter(file -> hasExtension(file, extension))
                    .limit(DETECTION_MAX_FILE_COUNT))
            .anyMatch(predicate);
  }

  /// Whether an image in the same directory has the stem of `file`, as for a per-image label file.
  public static boolean hasSiblingImage(Path file) {
    return listEntries(getDirectory(file)).stream()
        .anyMatch(sibling ->
            ImageCodec.isImage(sibling)
                && ImageCodec.getFileStem(sibling).equalsIgnoreCase(ImageCodec.getFileStem(file)));
  }

  /// Resolves `path` as Windows does, matching each segment case-insensitively.
  public static Optional<Path> resolveIgnoringCase(Path path) {
    if (Files.exists(path)) {
      return Optional.of(path);
    }
    return Optional.ofNullable(path.getFileName())
        .flatMap(_ -> resolveIgnoringCase(getDirectory(path)))
        .flatMap(directory ->
            listEntries(directory).stream()
                .filter(file -> getNormalizedName(file).equals(getNormalizedName(path)))
                .findFirst());
  }

  public static boolean hasExtension(Path file, String extension) {
    String name = file.toString();
    return name.regionMatches(
        true, name.length() - extension.length(), extension, 0, extension.length());
  }

  /// The split named by the directories between `root` and `file`.
  public static String inferSplit(Path root, Path file) {
    String split = Dataset.ALL;
    if (file.startsWith(root) || root.toString().isEmpty()) {
      for (Path segment : getDirectory(root.toString().isEmpty() ? file : root.relativize(file))) {
        split = SplitNames.of(segment.toString()).orElse(split);
      }
    }
    return split;
  }

  /// The path of `file` relative to `directory`, with forward slashes on every platform.
  public static String getRelativePath(Path directory, Path file) {
    return directory.relativize(file).toString().replace(File.separatorChar, '/');
  }

  /// `directory` and its ancestors, innermost first.
  public static Stream<Path> streamAncestors(Path directory) {
    return Stream.iterate(directory, Objects::nonNull, Path::getParent);
  }

  /// The sibling of `file` with the same stem and `extension`.
  public static Path replaceExtension(Path file, String extension) {
    return file.resolveSibling(ImageCodec.getFileStem(file) + extension);
  }

  private static boolean isYoloDataset(Path path) {
    List<Path> entries = listEntries(path);
    return entries.stream()
            .anyMatch(file -> hasExtension(file, "data.yaml") || hasExtension(file, "dataset.yaml"))
        && entries.stream()
            .filter(DirectoryScanner::isDirectory)
            .flatMap(directory -> Stream.of(directory, directory.resolve("labels")))
            .filter(directory -> getNormalizedName(directory).equals("labels"))
            .flatMap(directory -> walkDirectories(directory, 1, new HashSet<>()))
            .flatMap(List::stream)
            .anyMatch(file -> hasExtension(file, ".txt"));
  }

  /// One file list per directory. A directory that several symbolic links reach is visited once.
  private static Stream<List<Path>> walkDirectories(
      Path path, int maxDepth, Set<Path> visitedDirectories) {
    if (!Files.isDirectory(path)) {
      return Stream.of(List.of(path));
    }
    try {
      if (!Files.isReadable(path) || !visitedDirectories.add(path.toRealPath())) {
        return Stream.empty();
      }
    } catch (IOException e) {
      throw BadInputException.of(path, e);
    }
    Map<Boolean, List<Path>> entriesByIsDirectory =
        listEntries(path).stream()
            .collect(Collectors.partitioningBy(DirectoryScanner::isDirectory));
    return Stream.concat(
        Stream.of(entriesByIsDirectory.getOrDefault(false, List.of())),
        entriesByIsDirectory.getOrDefault(true, List.of()).stream()
            .filter(_ -> maxDepth > 0)
            .flatMap(directory -> walkDirectories(directory, maxDepth - 1, visitedDirectories)));
  }

  /// The extension rules out nearly all files, which avoids a file system call.
  private static boolean isDirectory(Path path) {
    return !ImageCodec.isImage(path)
        && !LABEL_FILE.matcher(String.valueOf(path.getFileName())).matches()
        && Files.isDirectory(path);
  }
}
