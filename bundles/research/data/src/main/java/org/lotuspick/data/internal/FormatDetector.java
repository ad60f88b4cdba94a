package org.lotuspick.data.internal;

import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetBuilder;
import org.lotuspick.api.data.DatasetFormat;
import org.lotuspick.api.data.DatasetIssue;
import org.lotuspick.api.data.DatasetIssue.Severity;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.imaging.ImageCodec;

/// Detects which installed format the file or directory at `path` is in, and reads it.
record FormatDetector(PluginRegistry registry, Path path, Charset encoding, Progress progress) {
  /// A dataset and its format name, which is empty for unlabeled images.
  record DetectedDataset(String format, Dataset dataset) {
    Set<Path> findImages(boolean isLabeled) {
      return dataset.splits().values().stream()
          .flatMap(List::stream)
          .filter(example -> example.marks().isEmpty() != isLabeled)
          .map(example -> example.image().toAbsolutePath().normalize())
          .collect(Collectors.toSet());
    }
  }

  /// @param preferredFormat the format to use if it recognizes `path`; may be empty
  DetectedDataset readDataset(String preferredFormat) {
    if (!Files.exists(path)) {
      throw BadInputException.of(path, new NoSuchFileException(path.toString()));
    }
    ImageInventory inventory = new ImageInventory(path);
    DetectedDataset detectedDataset = readDataset(preferredFormat, inventory);
    return new DetectedDataset(
        detectedDataset.format(), inventory.reportUnusedImages(detectedDataset.dataset()));
  }

  private DetectedDataset readDataset(String preferredFormat, ImageInventory inventory) {
    List<String> formats = registry.listNames(DatasetFormat.class);
    if (formats.contains(preferredFormat) && matchesFormat(preferredFormat)) {
      return readWithFormat(preferredFormat);
    }
    List<String> matchingFormats = formats.stream().filter(this::matchesFormat).toList();
    return switch (matchingFormats.size()) {
      case 0 -> readUnlabeledImages(inventory.listImages());
      case 1 -> readWithFormat(matchingFormats.getFirst());
      default -> selectMostCompleteFormat(matchingFormats);
    };
  }

  private boolean matchesFormat(String format) {
    return registry.withPart(DatasetFormat.class, format, part -> part.recognises(path));
  }

  private DetectedDataset readWithFormat(String format) {
    return new DetectedDataset(
        format,
        registry.withPart(
            DatasetFormat.class, format, part -> part.read(path, encoding, progress)));
  }

  /// Labeling tools and conversion scripts leave files of several formats in one directory.
  private DetectedDataset selectMostCompleteFormat(List<String> formats) {
    List<DetectedDataset> candidates = new ArrayList<>();
    Map<String, BadInputException> failures = new LinkedHashMap<>();
    for (String format : formats) {
      try {
        candidates.add(readWithFormat(format));
      } catch (BadInputException e) {
        failures.put(format, e);
      }
    }
    DetectedDataset selectedDataset =
        candidates.reversed().stream()
            .max(Comparator.comparingInt(candidate -> candidate.findImages(true).size()))
            .orElseThrow(() -> failures.values().iterator().next());
    List<DatasetIssue> issues = new ArrayList<>();
    BiConsumer<Severity, String> conflictReporter =
        (severity, detail) -> {
          String kind = "directories with labels in several formats";
          String message =
              "it is read as %s, and its %s; select one with --format"
                  .formatted(selectedDataset.format(), detail);
          issues.add(new DatasetIssue(severity, kind, path, 0, message));
        };
    failures.forEach((format, failure) ->
        conflictReporter.accept(
            Severity.WARNING,
            "%s labels cannot be read (%s)".formatted(format, failure.getMessage())));
    Set<Path> backgroundImages = selectedDataset.findImages(false);
    for (DetectedDataset candidate : candidates) {
      Set<Path> labeledImages = candidate.findImages(true);
      long conflictingImageCount =
          labeledImages.stream().filter(backgroundImages::contains).count();
      if (candidate.format().equals(selectedDataset.format()) || labeledImages.isEmpty()) {
        continue;
      }
      String detail =
          conflictingImageCount == 0
              ? " labels are not used"
              : " labels have objects in %d images that would be treated as background"
                  .formatted(conflictingImageCount);
      conflictReporter.accept(
          conflictingImageCount == 0 ? Severity.WARNING : Severity.ERROR,
          candidate.format() + detail);
    }
    return new DetectedDataset(
        selectedDataset.format(), selectedDataset.dataset().reporting(issues));
  }

  /// Unlabeled images can be counted and validated, but not used for training.
  private DetectedDataset readUnlabeledImages(List<Path> images) {
    String formatSummaries =
        registry.listParts().stream()
            .filter(part -> part.role().equals(PluginRegistry.getRoleName(DatasetFormat.class)))
            .map(PluginRegistry.PluginInfo::summary)
            .collect(Collectors.joining("; "));
    String cause =
        formatSummaries.isEmpty()
            ? "no dataset format is installed"
            : "not a dataset in any installed format (" + formatSummaries + ")";
    if (images.isEmpty()) {
      throw new BadInputException(path + ": " + cause);
    }
    DatasetBuilder datasetBuilder = new DatasetBuilder(path);
    datasetBuilder.report(
        new DatasetIssue(Severity.ERROR, "directories without labels", path, 0, cause));
    for (Path image : images) {
      ImageCodec.addToDataset(datasetBuilder, List.of(Dataset.ALL), image, _ -> List.of());
    }
    return new DetectedDataset("", datasetBuilder.build());
  }
}
