package org.lotuspick.formats.internal.yolo;

import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetIssue;
import org.lotuspick.api.data.DatasetIssue.Severity;
import org.lotuspick.api.data.SplitNames;
import org.lotuspick.formats.internal.files.AnnotationImporter;
import org.lotuspick.formats.internal.files.DirectoryScanner;
import org.lotuspick.formats.internal.files.TextFileReader;
import org.lotuspick.imaging.ImageCodec;

/// Lists the images of each split, from the configuration or else from the directory names.
final class YoloSplitResolver {
  private final YoloDatasetConfig config;
  private final AnnotationImporter importer;
  private final Path configDirectory;

  YoloSplitResolver(YoloDatasetConfig config, AnnotationImporter importer) {
    this.config = config;
    this.importer = importer;
    this.configDirectory = DirectoryScanner.getDirectory(config.file());
  }

  /// The images by split, in the order of declaration or discovery.
  Map<String, List<Path>> resolveSplits() {
    Map<String, List<Path>> splits = new LinkedHashMap<>();
    if (config.splits().isEmpty()) {
      Path root = Files.isDirectory(importer.source) ? importer.source : configDirectory;
      for (Path image : listImagesRecursively(root)) {
        String split = DirectoryScanner.inferSplit(root, image);
        splits.computeIfAbsent(split, _ -> new ArrayList<>()).add(image);
      }
    }
    for (var split : config.splits().entrySet()) {
      Set<Path> images = new LinkedHashSet<>();
      split.getValue().forEach(path -> images.addAll(listSplitImages(split.getKey(), path)));
      splits.put(split.getKey(), List.copyOf(images));
    }
    return splits;
  }

  /// The images in the directory or list file at `declaredPath`.
  private List<Path> listSplitImages(String split, String declaredPath) {
    Stream<Path> caseInsensitiveMatches =
        listCandidatePaths(configDirectory, declaredPath).stream()
            .flatMap(candidate -> DirectoryScanner.resolveIgnoringCase(candidate).stream());
    String rootPrefix = config.root().isEmpty() ? "" : config.root() + "/";
    Optional<Path> resolvedPath =
        resolveExistingPath(configDirectory, rootPrefix + declaredPath)
            .or(() -> resolveExistingPath(configDirectory, declaredPath))
            .or(caseInsensitiveMatches::findFirst);
    List<Path> images =
        resolvedPath
            .map(
                path -> Files.isDirectory(path) ? listImagesRecursively(path) : readImageList(path))
            .orElse(List.of());
    if (images.isEmpty()) {
      // Roboflow declares a test directory even when it exports none.
      Severity severity =
          split.equals(Dataset.TEST)
              ? Severity.NOTICE
              : SplitNames.isTestSplit(split) ? Severity.WARNING : Severity.ERROR;
      String cause = resolvedPath.isEmpty() ? "no such file or directory" : "it contains no images";
      String message = "%s: '%s': %s".formatted(split, declaredPath, cause);
      importer.builder.report(
          new DatasetIssue(severity, "splits without images", config.file(), 0, message));
    }
    return images;
  }

  private List<Path> readImageList(Path listFile) {
    if (ImageCodec.isImage(listFile)) {
      return List.of(listFile);
    }
    List<Path> images = new ArrayList<>();
    List<String> lines =
        TextFileReader.read(listFile, importer.encoding).lines().map(String::strip).toList();
    for (int i = 0; i < lines.size(); i++) {
      String declaredPath = lines.get(i);
      int line = i + 1;
      if (!declaredPath.isEmpty()) {
        String message = "no such image: " + declaredPath;
        resolveExistingPath(DirectoryScanner.getDirectory(listFile), declaredPath)
            .or(() -> resolveExistingPath(configDirectory, declaredPath))
            .ifPresentOrElse(
                images::add, () -> importer.reportError("missing images", listFile, line, message));
      }
    }
    return List.copyOf(images);
  }

  /// Resolves a path that may come from another machine, or predate a move of the dataset.
  private static Optional<Path> resolveExistingPath(Path baseDirectory, String declaredPath) {
    return listCandidatePaths(baseDirectory, declaredPath).stream()
        .filter(Files::exists)
        .findFirst();
  }

  private static List<Path> listCandidatePaths(Path baseDirectory, String declaredPath) {
    List<String> segments = List.of(declaredPath.strip().split("[/\\\\]", -1));
    List<String> candidates = new ArrayList<>();
    if (segments.size() > 1
        && segments.getFirst().equals("..")
        && SplitNames.of(segments.get(1)).isPresent()) {
      // Roboflow writes ../train/images for ./train/images, and ../train may be another export.
      candidates.add(String.join("/", segments.subList(1, segments.size())));
    }
    // The declared path, then its shorter suffixes. The last segment alone is ambiguous.
    for (int startIndex = 0; startIndex < Math.max(1, segments.size() - 1); startIndex++) {
      candidates.add(String.join("/", segments.subList(startIndex, segments.size())));
    }
    try {
      return candidates.stream()
          .map(candidate -> baseDirectory.resolve(candidate).normalize())
          .toList();
    } catch (InvalidPathException e) {
      return List.of();
    }
  }

  /// If there are `images` directories, image files outside them (depth maps, plots) are skipped
  /// unless they have a label file.
  private static List<Path> listImagesRecursively(Path directory) {
    List<Path> images =
        DirectoryScanner.listFilesRecursively(directory).stream()
            .filter(ImageCodec::isImage)
            .toList();
    Predicate<Path> isInImagesDirectory =
        file ->
            DirectoryScanner.streamAncestors(directory.relativize(file))
                .anyMatch(path -> DirectoryScanner.getNormalizedName(path).equals("images"));
    Predicate<Path> hasLabelFile =
        file -> Files.exists(DirectoryScanner.replaceExtension(file, ".txt"));
    return images.stream().noneMatch(isInImagesDirectory)
        ? images
        : images.stream().filter(isInImagesDirectory.or(hasLabelFile)).toList();
  }
}
