package org.lotuspick.api.data;

import java.util.ArrayList;
import java.util.List;
import org.lotuspick.api.vision.Image;

/// A decoded image and all its labels, in its pixel coordinates.
public record Sample(Image image, List<Label> labels) {
  /// A clipped object is dropped if less than this fraction of its area remains visible.
  private static final double MIN_VISIBLE_FRACTION = 0.1;

  /// Copies the list, but not the pixels.
  public Sample {
    labels = List.copyOf(labels);
  }

  /// Returns a copy with the same labels and `newImage`, which must have the same geometry.
  public Sample withImage(Image newImage) {
    return new Sample(newImage, labels);
  }

  /// Transforms the labels by `affine` and clips them to `width` x `height`. Clipped labels that
  /// are barely visible are dropped; an unclipped one is retained, however thin.
  public List<Label> transformLabels(Affine affine, int width, int height) {
    return transformLabels(labels, affine, width, height);
  }

  /// Transforms and clips `labels` in the same way, without requiring their image.
  public static List<Label> transformLabels(
      List<Label> labels, Affine affine, int width, int height) {
    List<Label> visibleLabels = new ArrayList<>();
    for (Label label : labels) {
      if (affine.apply(label.box()).clip(width, height).area() > 0) {
        Label unclippedLabel = label.transform(affine);
        Label clippedLabel = unclippedLabel.clip(width, height);
        if (clippedLabel.box().equals(unclippedLabel.box())
            ? clippedLabel.box().area() > 0
            : !isBelowVisibilityThreshold(clippedLabel, unclippedLabel)) {
          visibleLabels.add(clippedLabel);
        }
      }
    }
    return visibleLabels;
  }

  private static boolean isBelowVisibilityThreshold(Label clippedLabel, Label unclippedLabel) {
    return Math.min(clippedLabel.box().width(), clippedLabel.box().height()) < 1
        || clippedLabel.area() < MIN_VISIBLE_FRACTION * unclippedLabel.area();
  }
}
