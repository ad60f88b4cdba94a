package org.lotuspick.prediction.internal;

import org.lotuspick.api.data.Affine;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.imaging.Tiling;

/// An instance that was detected in one view of an image, in full-image pixel coordinates.
///
/// @param viewBounds the bounds of the tile, or of the full image
record TileDetection(Instance instance, Box viewBounds, Kind kind) {
  /// In descending order of reliability.
  enum Kind {
    /// In a tile, and away from its interior boundaries.
    INTERIOR,
    /// In a tile, at an interior boundary.
    TRUNCATED,
    /// In the full image, which has the lowest resolution.
    FULL_IMAGE
  }

  /// Thin masks of one object have a lower IoU than its boxes, and masks of two objects are
  /// disjoint.
  private static final double MIN_MASK_IOU = 0.25;

  private static final double MIN_BOX_IOU = 0.5;

  /// @param instance in pixel coordinates relative to `viewBounds`
  static TileDetection of(Instance instance, Box viewBounds, Tiling tiling) {
    Box box = Affine.shift(viewBounds.x1(), viewBounds.y1()).apply(instance.box());
    Mask mask = instance.mask();
    mask = mask == null ? null : mask.translate((int) viewBounds.x1(), (int) viewBounds.y1());
    Kind tileKind = tiling.isInsideTile(viewBounds, box) ? Kind.INTERIOR : Kind.TRUNCATED;
    return new TileDetection(
        new Instance(instance.className(), instance.score(), box, mask),
        viewBounds,
        viewBounds.equals(tiling.getImageBounds()) ? Kind.FULL_IMAGE : tileKind);
  }

  double getScore() {
    return instance.score();
  }

  Box getBox() {
    return instance.box();
  }

  /// The part of the detection inside `window`.
  TileDetection clipTo(Box window) {
    Mask mask = instance.mask();
    mask = mask == null ? null : mask.minus(subtractWindow(mask, window));
    Box box = getBox().within(window);
    return new TileDetection(
        new Instance(instance.className(), getScore(), box, mask), window, kind);
  }

  /// The IoU of two detections that are clipped to the same window; 0 if they do not match.
  double computeMatchIou(TileDetection other) {
    double boxIou = getBox().iou(other.getBox());
    if (boxIou == 0 || !instance.className().equals(other.instance.className())) {
      return 0;
    }
    Mask mask = instance.mask();
    Mask otherMask = other.instance.mask();
    if (mask == null || otherMask == null || (mask.isEmpty() && otherMask.isEmpty())) {
      return boxIou >= MIN_BOX_IOU ? boxIou : 0;
    }
    double maskIou = mask.computeIou(otherMask);
    return maskIou >= MIN_MASK_IOU ? maskIou : 0;
  }

  /// The pixels of `mask` outside `window`.
  static Mask subtractWindow(Mask mask, Box window) {
    Mask.Builder remainder = new Mask.Builder();
    mask.forEachRun((y, x1, x2) -> {
      if (y < window.y1() || y >= window.y2()) {
        remainder.addRun(y, x1, x2);
      } else {
        remainder.addRun(y, x1, Math.min(x2, (int) window.x1()));
        remainder.addRun(y, Math.max(x1, (int) window.x2()), x2);
      }
    });
    return remainder.build();
  }
}
