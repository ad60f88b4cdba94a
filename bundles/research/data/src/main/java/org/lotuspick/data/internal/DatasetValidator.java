package org.lotuspick.data.internal;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetIssue;
import org.lotuspick.api.data.DatasetIssue.Severity;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;

/// Format-independent checks that need the whole dataset.
final class DatasetValidator {
  /// This many bytes from the middle distinguish nearly all files of equal length.
  private static final int SAMPLE_BYTE_COUNT = 1024;

  private record SplitImage(String split, Path image) {}

  private final Dataset dataset;
  private final List<Example> examples;
  private final List<DatasetIssue> issues = new ArrayList<>();

  private DatasetValidator(Dataset dataset) {
    this.dataset = dataset;
    this.examples = dataset.splits().values().stream().flatMap(List::stream).toList();
  }

  static Dataset validate(Dataset dataset) {
    DatasetValidator validator = new DatasetValidator(dataset);
    validator.reportCrossSplitDuplicates();
    validator.reportMissingMasks();
    validator.reportUntrainableClasses();
    validator.reportImagesWithoutSplit();
    return dataset.reporting(validator.issues);
  }

  /// Only files of equal length in different splits are opened.
  private void reportCrossSplitDuplicates() {
    List<SplitImage> splitImages = new ArrayList<>();
    for (var split : dataset.splits().entrySet()) {
      split
          .getValue()
          .forEach(item -> splitImages.add(new SplitImage(split.getKey(), item.image())));
    }
    Function<Path, Long> sampleChecksum = image -> computeChecksum(image, SAMPLE_BYTE_COUNT);
    Function<Path, Long> fullChecksum = image -> computeChecksum(image, Integer.MAX_VALUE);
    groupCandidates(splitImages, _ -> 0L)
        .flatMap(group -> groupCandidates(group, image -> image.toFile().length()))
        .flatMap(group -> groupCandidates(group, sampleChecksum))
        .flatMap(group -> groupCandidates(group, fullChecksum))
        .forEach(group -> group.forEach(duplicate -> reportDuplicate(group.getFirst(), duplicate)));
  }

  private void reportDuplicate(SplitImage originalImage, SplitImage duplicate) {
    if (!duplicate.split().equals(originalImage.split())) {
      String message =
          "it is in %s, and the same image is in %s as %s"
              .formatted(duplicate.split(), originalImage.split(), originalImage.image());
      reportIssue(Severity.WARNING, "images in two splits", duplicate.image(), message);
    }
  }

  /// The groups of images that have an equal key and span several splits.
  private static Stream<List<SplitImage>> groupCandidates(
      List<SplitImage> splitImages, Function<Path, Long> keyExtractor) {
    Map<Long, List<SplitImage>> groups = new LinkedHashMap<>();
    for (SplitImage item : splitImages) {
      groups.computeIfAbsent(keyExtractor.apply(item.image()), _ -> new ArrayList<>()).add(item);
    }
    return groups.values().stream()
        .filter(group -> group.stream().map(SplitImage::split).distinct().count() > 1);
  }

  /// The CRC-32C of at most `maxByteCount` bytes around the middle of `file`.
  private static long computeChecksum(Path file, int maxByteCount) {
    try (InputStream in = Files.newInputStream(file)) {
      long length = Files.size(file);
      byte[] bytes = new byte[(int) Math.min(length, maxByteCount)];
      in.skipNBytes((length - bytes.length) / 2);
      CRC32C crc = new CRC32C();
      crc.update(bytes, 0, in.readNBytes(bytes, 0, bytes.length));
      return crc.getValue();
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
  }

  private void reportMissingMasks() {
    if (streamLabels()
        .anyMatch(label -> label.kind() == Label.Kind.OBJECT && label.region() != null)) {
      for (Example example : examples) {
        if (example.labels().stream().anyMatch(label -> label.region() == null)) {
          String kind = "images with boxes where the rest have outlines";
          String message = "an object has only a box, so it has no mask to train on";
          reportIssue(Severity.NOTICE, kind, example.image(), message);
        }
      }
    }
  }

  private void reportUntrainableClasses() {
    Map<Integer, Boolean> isTrainableByClass = new TreeMap<>();
    streamLabels()
        .filter(label -> label.kind() != Label.Kind.VOID)
        .forEach(label ->
            isTrainableByClass.merge(
                label.classIndex(), label.kind() == Label.Kind.OBJECT, Boolean::logicalOr));
    isTrainableByClass.forEach((classIndex, isTrainable) -> {
      if (!isTrainable) {
        String kind = "classes with only crowds or difficult objects, which are never trained on";
        String message =
            "every '%s' is a crowd or difficult; if the crowds are single objects, pass --crowds objects"
                .formatted(dataset.classes().get(classIndex));
        reportIssue(Severity.WARNING, kind, dataset.source(), message);
      }
    });
  }

  private void reportImagesWithoutSplit() {
    if (dataset.splits().containsKey(Dataset.TRAINING)) {
      for (Example example : dataset.splits().getOrDefault(Dataset.ALL, List.of())) {
        String kind = "images in no split, which are not used";
        reportIssue(Severity.WARNING, kind, example.image(), "it is in no split");
      }
    }
  }

  private Stream<Label> streamLabels() {
    return examples.stream().flatMap(example -> example.marks().stream());
  }

  private void reportIssue(Severity severity, String kind, Path file, String message) {
    issues.add(new DatasetIssue(severity, kind, file, 0, message));
  }
}
