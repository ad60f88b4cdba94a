package org.lotuspick.evaluation;

import java.nio.file.Path;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.vision.Box;

/// Detects whether the `category_id`s of a results file are 0-based, or 1-based as in Ultralytics.
/// Older Ultralytics releases wrote 0-based IDs to a file with the same name and keys.
final class CategoryIdBaseDetector {
  private static final double MATCH_IOU = 0.5;

  private final int classCount;
  private boolean isUltralyticsFormat;
  private boolean hasIdZero;
  private boolean hasIdEqualToClassCount;

  /// Detections that match a label of their class with 1-based IDs, minus those with 0-based IDs.
  private long oneBasedVoteMargin;

  CategoryIdBaseDetector(Path file, int classCount) {
    this.classCount = classCount;
    this.isUltralyticsFormat = file.endsWith("predictions.json");
  }

  void addEntry(CocoEntry entry, Box box, Example example) {
    isUltralyticsFormat |= entry.hasFileName;
    hasIdZero |= entry.categoryId == 0;
    hasIdEqualToClassCount |= entry.categoryId == classCount;
    for (Label label : example.labels()) {
      if (label.box().iou(box) >= MATCH_IOU) {
        oneBasedVoteMargin += entry.categoryId == label.classIndex() + 1 ? 1 : 0;
        oneBasedVoteMargin -= entry.categoryId == label.classIndex() ? 1 : 0;
      }
    }
  }

  /// Whether further detections cannot change the result of [#getFirstId].
  boolean isDetermined() {
    return hasIdZero;
  }

  /// Labels are used only if both bases are in range and Ultralytics may have written the file.
  int getFirstId() {
    return !hasIdZero
            && (hasIdEqualToClassCount || (isUltralyticsFormat && oneBasedVoteMargin >= 0))
        ? 1
        : 0;
  }
}
