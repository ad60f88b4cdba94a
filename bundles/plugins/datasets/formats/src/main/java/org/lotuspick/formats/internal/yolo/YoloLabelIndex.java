package org.lotuspick.formats.internal.yolo;

import static org.lotuspick.formats.internal.files.DirectoryScanner.getDirectory;
import static org.lotuspick.formats.internal.files.DirectoryScanner.getNormalizedName;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.ClassNames;
import org.lotuspick.api.data.DatasetIssue;
import org.lotuspick.api.data.DatasetIssue.Severity;
import org.lotuspick.formats.internal.files.DirectoryScanner;
import org.lotuspick.formats.internal.files.UploadNames;
import org.lotuspick.imaging.ImageCodec;

/// Matches images to label files, and reports unmatched images and label files.
final class YoloLabelIndex {
  private final Consumer<DatasetIssue> issueConsumer;

  /// The `.txt` files of each directory, by lowercase file name.
  private final Map<Path, Map<String, List<Path>>> textFilesByDirectory = new LinkedHashMap<>();

  private final Map<Path, List<Path>> labelDirectoriesByImageDirectory = new HashMap<>();
  private final Map<Path, Path> imageByLabelFile = new HashMap<>();
  private final Map<Path, Map<String, List<Path>>> uploadsByDirectory = new HashMap<>();

  YoloLabelIndex(Consumer<DatasetIssue> issueConsumer) {
    this.issueConsumer = issueConsumer;
  }

  /// Finds the label file of `image` in the mirrored `labels` directory, or else next to it.
  Optional<Path> matchLabelFile(Path image) {
    String name = ImageCodec.getFileStem(image) + ".txt";
    for (Path directory : getLabelDirectories(image)) {
      List<Path> files = getTextFiles(directory).getOrDefault(ClassNames.toKey(name), List.of());
      if (!files.isEmpty()) {
        Path file =
            files.contains(directory.resolve(name)) ? directory.resolve(name) : files.getFirst();
        Path previousImage = imageByLabelFile.putIfAbsent(file, image);
        if (previousImage != null && !previousImage.equals(image)) {
          String message = "it labels both %s and %s".formatted(previousImage, image);
          reportWarning("label files shared by two images", file, message);
        }
        return Optional.of(file);
      }
    }
    Optional<Path> uploadLabelFile = matchUploadLabelFile(image);
    if (uploadLabelFile.isEmpty()) {
      reportWarning("images without a label file, taken as background", image, "no label file");
    }
    return uploadLabelFile;
  }

  private List<Path> getLabelDirectories(Path image) {
    return labelDirectoriesByImageDirectory.computeIfAbsent(
        getDirectory(image), YoloLabelIndex::listLabelDirectories);
  }

  /// The label file that Label Studio named after its upload of an image.
  private Optional<Path> matchUploadLabelFile(Path image) {
    String key = UploadNames.toKey(ImageCodec.getFileStem(image));
    List<Path> files = new ArrayList<>();
    for (Path directory : getLabelDirectories(image)) {
      uploadsByDirectory
          .computeIfAbsent(directory, _ -> indexUploads(directory, getDirectory(image)))
          .getOrDefault(key, List.of())
          .forEach(files::add);
    }
    for (Path file : files) {
      Path previousImage = imageByLabelFile.putIfAbsent(file, image);
      if (files.size() > 1 || (previousImage != null && !previousImage.equals(image))) {
        throw new BadInputException(UploadNames.describeAmbiguity(file, image));
      }
      String message = "it labels %s, whose name lacks the prefix".formatted(image.getFileName());
      issueConsumer.accept(
          new DatasetIssue(Severity.NOTICE, "label files with an upload prefix", file, 0, message));
    }
    return files.stream().findFirst();
  }

  /// Indexes the label files that have no image of the same name by their original name keys.
  private Map<String, List<Path>> indexUploads(Path labelDirectory, Path imageDirectory) {
    Set<String> imageNames =
        DirectoryScanner.listEntries(imageDirectory).stream()
            .filter(ImageCodec::isImage)
            .map(image -> getNormalizedName(DirectoryScanner.replaceExtension(image, ".txt")))
            .collect(Collectors.toSet());
    Map<String, List<Path>> uploads = new HashMap<>();
    getTextFiles(labelDirectory)
        .forEach((name, files) -> {
          if (!imageNames.contains(name)) {
            UploadNames.listOriginalKeys(ImageCodec.getFileStem(files.getFirst()))
                .forEach(key -> uploads.computeIfAbsent(key, _ -> new ArrayList<>()).addAll(files));
          }
        });
    return uploads;
  }

  /// The path of a new label file for `image`. An `images/` directory above `datasetRoot` affects
  /// the layout only if it has a sibling `labels` directory.
  static Path resolveNewLabelFile(Path image, Path datasetRoot) {
    Path imageDirectory = getDirectory(image);
    List<Path> directories = listLabelDirectories(imageDirectory);
    Path imagesRoot = findImagesAncestor(imageDirectory);
    Path directory =
        imagesRoot != null && imagesRoot.startsWith(datasetRoot) && directories.size() == 1
            ? imagesRoot.resolveSibling("labels").resolve(imagesRoot.relativize(imageDirectory))
            : directories.getFirst();
    return directory.resolve(ImageCodec.getFileStem(image) + ".txt");
  }

  private static @Nullable Path findImagesAncestor(Path imageDirectory) {
    return DirectoryScanner.streamAncestors(imageDirectory)
        .filter(path -> getNormalizedName(path).equals("images"))
        .findFirst()
        .orElse(null);
  }

  /// Only `labels` directories are searched: text files next to images may be unrelated.
  void reportUnmatchedFiles() {
    labelDirectoriesByImageDirectory.values().stream()
        .flatMap(directories -> directories.subList(0, directories.size() - 1).stream())
        .distinct()
        .flatMap(directory -> getTextFiles(directory).values().stream().flatMap(List::stream))
        .filter(file -> !imageByLabelFile.containsKey(file) && !YoloConfigLocator.isClassList(file))
        .sorted()
        .forEach(
            file -> reportWarning("label files without an image", file, "no image with this name"));
  }

  private Map<String, List<Path>> getTextFiles(Path directory) {
    return textFilesByDirectory.computeIfAbsent(
        directory,
        _ ->
            DirectoryScanner.listEntries(directory).stream()
                .filter(file -> getNormalizedName(file).endsWith(".txt"))
                .collect(Collectors.groupingBy(DirectoryScanner::getNormalizedName)));
  }

  /// The candidate label directories for `imageDirectory`; the last is `imageDirectory` itself.
  private static List<Path> listLabelDirectories(Path imageDirectory) {
    Path absoluteDirectory = imageDirectory.toAbsolutePath().normalize();
    Path imagesRoot = findImagesAncestor(imageDirectory);
    if (imagesRoot == null) {
      // A relative path may start inside the images directory.
      return imageDirectory.equals(absoluteDirectory)
              || listLabelDirectories(absoluteDirectory).size() == 1
          ? List.of(imageDirectory)
          : listLabelDirectories(absoluteDirectory);
    }
    Path relativePath = imagesRoot.relativize(imageDirectory);
    Stream<Path> mirroredDirectories =
        DirectoryScanner.listEntries(getDirectory(imagesRoot)).stream()
            .filter(directory -> getNormalizedName(directory).equals("labels"))
            .map(labelsRoot -> labelsRoot.resolve(relativePath));
    return Stream.concat(mirroredDirectories, Stream.of(imageDirectory)).toList();
  }

  private void reportWarning(String kind, Path file, String message) {
    issueConsumer.accept(new DatasetIssue(Severity.WARNING, kind, file, 0, message));
  }
}
