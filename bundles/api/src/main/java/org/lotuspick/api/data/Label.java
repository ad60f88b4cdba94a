package org.lotuspick.api.data;

import org.jspecify.annotations.Nullable;
import org.lotuspick.api.vision.Box;

/// One ground-truth object of an image, in that image's pixel coordinates.
///
/// @param classIndex an index into [Dataset#classes]; [#NO_CLASS] for a [Kind#VOID] region
/// @param region null for a box-only annotation
public record Label(int classIndex, Box box, @Nullable Region region, Kind kind) {
  /// The class index of a region that is ignored for every class.
  public static final int NO_CLASS = -1;

  /// How a label is used. Only `OBJECT` labels are trained on and must be detected.
  public enum Kind {
    /// A regular object.
    OBJECT,
    /// Pascal VOC's difficult object: a detection that matches it is ignored in evaluation.
    DIFFICULT,
    /// COCO's crowd: a detection of its class inside it is ignored in evaluation.
    CROWD,
    /// LabelMe's `__ignore__`: a crowd of any class.
    VOID
  }

  /// Creates a label of kind `OBJECT`.
  public Label(int classIndex, Box box, @Nullable Region region) {
    this(classIndex, box, region, Kind.OBJECT);
  }

  /// Creates an `OBJECT` label from `region` and its bounding box.
  public static Label of(int classIndex, Region region) {
    return new Label(classIndex, region.computeBounds(), region);
  }

  /// Returns a copy with `newClassIndex`.
  public Label withClass(int newClassIndex) {
    return new Label(newClassIndex, box, region, kind);
  }

  /// Returns a copy with `newKind`.
  public Label as(Kind newKind) {
    return new Label(classIndex, box, region, newKind);
  }

  /// The area of `region`, or of `box` if `region` is null.
  public double area() {
    return region == null ? box.area() : region.computeArea();
  }

  /// Applies `affine`. A box-only label follows [its inscribed ellipse][Affine#applyToEllipse].
  public Label transform(Affine affine) {
    return region == null
        ? new Label(classIndex, affine.applyToEllipse(box), null, kind)
        : of(classIndex, region.transform(affine)).as(kind);
  }

  /// Clips the label to a `width` x `height` image, with a tight box that may have zero area.
  /// Returns this instance if it is entirely inside.
  public Label clip(int width, int height) {
    Box clippedBox = box.clip(width, height);
    if (clippedBox.equals(box)) {
      return this;
    }
    if (region == null || clippedBox.area() == 0) {
      return new Label(classIndex, clippedBox, null, kind);
    }
    Region clippedRegion = region.clip(new Box(0, 0, width, height));
    return new Label(
        classIndex, clippedRegion.computeBounds().clip(width, height), clippedRegion, kind);
  }
}
