package org.lotuspick.formats.internal.files;

import static org.lotuspick.formats.internal.files.DirectoryScanner.getDirectory;
import static org.lotuspick.formats.internal.files.DirectoryScanner.replaceExtension;
import static org.lotuspick.formats.internal.files.ImagePathResolver.toPathKey;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lotuspick.api.data.ClassNames;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetIssue;
import org.lotuspick.api.data.DatasetOutput;

/// A dataset with one label file per image, as LabelMe and LabelImg write it.
public final class PerImageAnnotationDataset {
  /// LabelMe's class list. Without it, classes are sorted alphabetically, so that their order does
  /// not depend on the order of the images.
  private static final String CLASS_LIST_FILE_NAME = "labels.txt";

  private static final Set<String> RESERVED_CLASS_NAMES = Set.of("", "__ignore__", "_background_");

  /// Parses the label files of one format.
  public interface AnnotationReader {
    /// Returns empty for a file that is not in this format.
    ///
    /// @throws AnnotationParseException if it cannot be parsed
    Optional<ImageAnnotations> read(Path file);

    /// Extracts the image that is embedded in the label file, if any.
    default Optional<Path> extractEmbeddedImage(Path file) {
      return Optional.empty();
    }

    /// The splits whose list files name `image`; if empty, the directory names decide.
    default Collection<String> getListedSplits(Path image) {
      return List.of();
    }
  }

  private final ImagePathResolver imageResolver;
  private final AnnotationImporter importer;
  private final AnnotationReader reader;
  private final SequencedMap<Path, ImageAnnotations> annotationsByImage = new TreeMap<>();

  /// Images whose label file exists but cannot be parsed.
  private final Set<Path> imagesWithUnreadableLabels = new HashSet<>();

  private final List<Map.Entry<Path, ImageAnnotations>> embeddedImages = new ArrayList<>();

  public PerImageAnnotationDataset(
      ImagePathResolver imageResolver, AnnotationImporter importer, AnnotationReader reader) {
    this.imageResolver = imageResolver;
    this.importer = importer;
    this.reader = reader;
  }

  public Dataset read(List<Path> labelFiles) {
    for (int i = 0; i < labelFiles.size(); i++) {
      readLabelFile(labelFiles.get(i));
      importer.progress.advance("reading labels", i + 1L, labelFiles.size(), "");
    }
    if (Files.isDirectory(importer.source)) {
      addUnlabeledImages();
    }
    int doneCount = 0;
    for (var entry : annotationsByImage.entrySet()) {
      addImage(entry.getKey(), entry.getKey(), entry.getValue());
      importer.progress.advance("checking images", ++doneCount, annotationsByImage.size(), "");
    }
    embeddedImages.forEach(
        entry -> addImage(entry.getKey(), entry.getValue().file(), entry.getValue()));
    return sortClasses(importer.builder.build(), readClassList());
  }

  /// Writes `labels.txt`, which preserves the class order and unused classes.
  public static void writeClasses(Dataset dataset, DatasetOutput output) {
    if (output.isFresh()) {
      output.write(
          output.folder().resolve(CLASS_LIST_FILE_NAME),
          String.join("\n", dataset.classes()) + "\n");
    }
  }

  private void readLabelFile(Path file) {
    try {
      reader.read(file).ifPresent(this::matchToImage);
    } catch (AnnotationParseException e) {
      // An unparsable file without a matching image may be unrelated, so it is only a warning.
      DatasetIssue issue = e.getIssue();
      Optional<Path> image = imageResolver.findImageForLabelFile(file, "");
      image.ifPresent(imagesWithUnreadableLabels::add);
      if (image.isPresent() || !Files.isDirectory(importer.source)) {
        importer.builder.report(issue);
      } else {
        importer.reportWarning(
            "unreadable files without an image", file, issue.line(), issue.message());
      }
    }
  }

  private void matchToImage(ImageAnnotations imageAnnotations) {
    Path image =
        imageResolver
            .findImageForLabelFile(imageAnnotations.file(), imageAnnotations.imagePath())
            .orElse(null);
    if (image == null) {
      String declaredPath = TextFileReader.abbreviateText(imageAnnotations.imagePath());
      handleMissingImage(
          imageAnnotations, "no image with its name, nor '%s'".formatted(declaredPath));
    } else {
      annotationsByImage.merge(
          image,
          imageAnnotations,
          (firstAnnotations, _) -> resolveDuplicate(image, firstAnnotations, imageAnnotations));
    }
  }

  private ImageAnnotations resolveDuplicate(
      Path image, ImageAnnotations firstAnnotations, ImageAnnotations secondAnnotations) {
    String secondImage =
        imageResolver.relativizePath(replaceExtension(secondAnnotations.file(), ".jpg"));
    boolean prefersSecond =
        toPathKey(secondImage).equals(toPathKey(imageResolver.relativizePath(image)))
            && !replaceExtension(firstAnnotations.file(), "").equals(replaceExtension(image, ""));
    ImageAnnotations selectedAnnotations = prefersSecond ? secondAnnotations : firstAnnotations;
    String message =
        "%s is labeled by %s".formatted(image.getFileName(), selectedAnnotations.file());
    handleMissingImage(prefersSecond ? firstAnnotations : secondAnnotations, message);
    return selectedAnnotations;
  }

  private void handleMissingImage(ImageAnnotations imageAnnotations, String message) {
    reader
        .extractEmbeddedImage(imageAnnotations.file())
        .ifPresentOrElse(
            image -> embeddedImages.add(Map.entry(image, imageAnnotations)),
            () ->
                importer.reportWarning(
                    "label files without an image", imageAnnotations.file(), 0, message));
  }

  /// Skips directories without a labeled image, which hold other data such as masks or depth maps.
  private void addUnlabeledImages() {
    Set<Path> labeledDirectories =
        Stream.concat(annotationsByImage.keySet().stream(), imagesWithUnreadableLabels.stream())
            .map(DirectoryScanner::getDirectory)
            .collect(Collectors.toSet());
    Map<Path, Integer> skippedCountByDirectory = new TreeMap<>();
    for (Path image : imageResolver.streamImages().toList()) {
      if (!labeledDirectories.contains(getDirectory(image))) {
        skippedCountByDirectory.merge(getDirectory(image), 1, Integer::sum);
      } else if (!annotationsByImage.containsKey(image)) {
        if (!imagesWithUnreadableLabels.contains(image)) {
          importer.reportWarning(
              "images without a label file, taken as background", image, 0, "no label file");
        }
        annotationsByImage.put(
            image, new ImageAnnotations(image, 0, "", ImageAnnotations.UNKNOWN_SIZE, List.of()));
      }
    }
    skippedCountByDirectory.forEach((directory, imageCount) -> {
      String message = "none of its %d images has a label file".formatted(imageCount);
      importer.reportNotice("directories without labels skipped", directory, 0, message);
    });
  }

  private void addImage(Path image, Path sourcePath, ImageAnnotations imageAnnotations) {
    Collection<String> splits = reader.getListedSplits(sourcePath);
    if (splits.isEmpty()) {
      splits = List.of(DirectoryScanner.inferSplit(imageResolver.getRoot(), sourcePath));
    }
    importer.addImage(splits, image, _ -> imageAnnotations);
  }

  /// Orders the classes as in `listedClassNames`, followed by the others alphabetically.
  public static Dataset sortClasses(Dataset dataset, List<String> listedClassNames) {
    List<String> usedClassNames = dataset.classes();
    Map<String, String> classNamesByKey = new LinkedHashMap<>();
    if (listedClassNames.stream()
        .anyMatch(name -> ClassNames.findIndex(usedClassNames, name) >= 0)) {
      listedClassNames.forEach(name -> classNamesByKey.putIfAbsent(ClassNames.toKey(name), name));
    }
    usedClassNames.stream()
        .sorted(Comparator.comparing(ClassNames::toKey))
        .forEach(name -> classNamesByKey.putIfAbsent(ClassNames.toKey(name), name));
    List<String> keys = List.copyOf(classNamesByKey.keySet());
    return dataset.withClasses(
        List.copyOf(classNamesByKey.values()),
        usedClassNames.stream().map(ClassNames::toKey).mapToInt(keys::indexOf).toArray());
  }

  private List<String> readClassList() {
    return DirectoryScanner.listEntries(imageResolver.getRoot()).stream()
        .filter(file -> DirectoryScanner.getNormalizedName(file).equals(CLASS_LIST_FILE_NAME))
        .flatMap(file -> TextFileReader.read(file, importer.encoding).lines())
        .map(ClassNames::normalizeName)
        .filter(name -> !RESERVED_CLASS_NAMES.contains(name))
        .toList();
  }
}
