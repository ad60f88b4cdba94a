package org.lotuspick.data.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetIssue;
import org.lotuspick.api.data.DatasetIssue.Severity;
import org.lotuspick.api.data.Example;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.ImageFiles;

/// The image-like files under a path. It reports those that a dataset's format, which may be any
/// plug-in, neither read nor reported.
final class ImageInventory {
  private final Path root;

  /// Keyed by path with the directory's symbolic links resolved, so that each file counts once.
  private final Map<Path, Path> files = new TreeMap<>();

  private final Map<Path, Path> realDirectories = new HashMap<>();
  private final List<DatasetIssue> issues = new ArrayList<>();

  ImageInventory(Path root) {
    this.root = root;
    scanDirectory(root, ImageInventory::isDepthDirectory);
  }

  /// The files in a format that can be read.
  List<Path> listImages() {
    return files.values().stream().filter(ImageCodec::isImage).sorted().toList();
  }

  /// Returns `dataset` with an issue for each unused file, or each directory of unused files.
  Dataset reportUnusedImages(Dataset dataset) {
    List<Path> usedImages = dataset.split(Dataset.ALL).stream().map(Example::image).toList();
    Set<Path> usedDirectories =
        usedImages.stream().map(this::resolveDirectory).collect(Collectors.toSet());
    Path realRoot = toRealPath(root);
    usedDirectories.stream()
        .filter(directory -> !directory.startsWith(realRoot))
        .forEach(directory -> scanDirectory(directory, _ -> true));
    Stream.concat(usedImages.stream(), dataset.problems().stream().map(DatasetIssue::file))
        .forEach(file -> files.remove(toKey(file)));
    Set<Path> reportedPaths =
        dataset.problems().stream()
            .filter(issue -> issue.severity() == Severity.NOTICE)
            .map(issue -> toKey(issue.file()))
            .collect(Collectors.toSet());
    Map<Path, Integer> countByDirectory = new TreeMap<>();
    for (Path file : files.values()) {
      Path directory = resolveDirectory(file);
      if (ImageCodec.isUnsupportedImage(file)) {
        reportWarning("images in an unsupported format skipped", file, "convert it to JPEG or PNG");
      } else if (usedDirectories.contains(directory) && Files.isDirectory(root)) {
        reportWarning(
            "images that no label file lists skipped", file, "no label file or split lists it");
      } else if (!reportedPaths.contains(directory)) {
        // Such as masks and depth maps, or the other splits if the path is a single label file.
        countByDirectory.merge(file.resolveSibling(""), 1, Integer::sum);
      }
    }
    countByDirectory.forEach((directory, fileCount) -> {
      String kind = "directories with image files skipped";
      String message = "image files that are not images of the dataset: " + fileCount;
      issues.add(new DatasetIssue(Severity.NOTICE, kind, directory, 0, message));
    });
    return dataset.reporting(issues);
  }

  private void scanDirectory(Path start, Predicate<Path> isExcludedSubdirectory) {
    ImageFiles entries =
        ImageFiles.list(start, isExcludedSubdirectory.and(path -> !path.equals(start)));
    entries.images().forEach(file -> files.putIfAbsent(toKey(file), file));
    entries.unsupportedFiles().forEach(file -> files.putIfAbsent(toKey(file), file));
    for (var error : entries.errorsByPath().entrySet()) {
      Path path = error.getKey();
      BadInputException cause = BadInputException.of(path, error.getValue());
      issues.add(DatasetIssue.of(Severity.WARNING, "unreadable directories skipped", path, cause));
    }
  }

  /// The depth images of an RGB-D directory are read with its color images.
  private static boolean isDepthDirectory(Path directory) {
    return directory.endsWith("depth") && Files.exists(directory.resolveSibling("camera.json"));
  }

  private Path toKey(Path file) {
    return resolveDirectory(file).resolve(String.valueOf(file.getFileName())).normalize();
  }

  private Path resolveDirectory(Path file) {
    return realDirectories.computeIfAbsent(file.resolveSibling(""), ImageInventory::toRealPath);
  }

  private static Path toRealPath(Path path) {
    try {
      return path.toRealPath();
    } catch (IOException _) {
      // An issue may refer to a file in a directory that does not exist.
      return path.toAbsolutePath().normalize();
    }
  }

  private void reportWarning(String kind, Path file, String message) {
    issues.add(new DatasetIssue(Severity.WARNING, kind, file, 0, message));
  }
}
