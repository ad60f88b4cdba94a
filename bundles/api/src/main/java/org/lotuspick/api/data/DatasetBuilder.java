package org.lotuspick.api.data;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import org.lotuspick.api.data.DatasetIssue.Severity;
import org.lotuspick.api.vision.Box;

/// Collects what a [DatasetFormat] reads, and applies the rules common to all formats: class names
/// are merged, labels are clipped to their image, and duplicate or zero-area labels are dropped.
public final class DatasetBuilder {
  private final Path source;
  private final List<String> classes = new ArrayList<>();
  private final Map<String, Integer> indexByKey = new HashMap<>();
  private final Map<String, Integer> indexByNameVariant = new HashMap<>();
  private final SequencedMap<String, List<Example>> splits = new LinkedHashMap<>();
  private final List<DatasetIssue> problems = new ArrayList<>();

  /// A label as parsed, with its source `file` and `line`.
  public record Entry(Label label, Path file, int line) {}

  /// @param source the user-supplied file or directory
  public DatasetBuilder(Path source) {
    this.source = source;
  }

  /// Returns the index of the class `name`, which is added if it is new.
  ///
  /// @param file the file that contains `name`
  public int classIndex(String name, Path file) {
    return indexByNameVariant.computeIfAbsent(
        name,
        _ -> {
          Integer existingIndex = indexByKey.putIfAbsent(ClassNames.toKey(name), classes.size());
          if (existingIndex == null) {
            classes.add(ClassNames.normalizeName(name));
            return classes.size() - 1;
          }
          String message =
              "'%s' is merged into the class '%s'".formatted(name, classes.get(existingIndex));
          report(new DatasetIssue(Severity.NOTICE, "class names merged", file, 0, message));
          return existingIndex;
        });
  }

  /// Adds `problem`; one of severity `ERROR` prevents training on the dataset.
  public void report(DatasetIssue problem) {
    problems.add(problem);
  }

  /// Adds an image, with its size after EXIF orientation and its labels in pixels.
  public void add(String split, Path imagePath, int width, int height, List<Entry> entries) {
    Set<Label> uniqueLabels = new HashSet<>();
    List<Label> labels = new ArrayList<>();
    for (Entry entry : entries) {
      if (!isWithinLimits(entry.label())) {
        String message =
            "the label exceeds the limit of 1 million vertices or 2 million pixels of perimeter";
        report(
            new DatasetIssue(Severity.ERROR, "wrong labels", entry.file(), entry.line(), message));
        continue;
      }
      Label label = entry.label().clip(width, height);
      if (!hasArea(label)) {
        reportNotice(
            entry, "labels without area skipped", "the label has zero area inside the image");
      } else if (!uniqueLabels.add(label)) {
        reportNotice(entry, "duplicate labels skipped", "the label is a duplicate");
      } else {
        labels.add(label);
        // Rounding in the file shifts edges by less than 1 pixel, which is not reported.
        Box originalBox = entry.label().box();
        if (originalBox.width() + originalBox.height() - label.box().width() - label.box().height()
            > 1) {
          reportNotice(
              entry, "labels clipped to their image", "the label extends beyond the image bounds");
        }
      }
    }
    splits
        .computeIfAbsent(split, _ -> new ArrayList<>())
        .add(new Example(imagePath, width, height, labels));
  }

  /// Builds the dataset, with classes and splits in insertion order.
  public Dataset build() {
    SequencedMap<String, List<Example>> immutableSplits = new LinkedHashMap<>();
    splits.forEach((name, examples) -> immutableSplits.put(name, List.copyOf(examples)));
    return new Dataset(source, classes, immutableSplits, problems);
  }

  private static boolean hasArea(Label label) {
    return (label.region() != null && label.region().estimateArea() > 1) || label.area() > 0;
  }

  private static boolean isWithinLimits(Label label) {
    return label.box().width() + label.box().height() <= Region.MAX_PERIMETER
        && (label.region() == null || label.region().isWithinLimits());
  }

  private void reportNotice(Entry entry, String kind, String message) {
    report(new DatasetIssue(Severity.NOTICE, kind, entry.file(), entry.line(), message));
  }
}
