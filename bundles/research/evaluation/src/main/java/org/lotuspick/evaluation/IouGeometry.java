package org.lotuspick.evaluation;

import static java.util.Objects.requireNonNull;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.support.geometry.CocoRle;

/// The box or mask of a ground truth object or a detection. A mask may be decoded lazily; most
/// low-confidence masks are never decoded.
final class IouGeometry {
  private final Box bounds;
  private final double area;
  private final @Nullable Supplier<Mask> maskSupplier;
  private @Nullable Mask mask;

  private IouGeometry(Box bounds, double area, @Nullable Supplier<Mask> maskSupplier) {
    this.bounds = bounds;
    this.area = area;
    this.maskSupplier = maskSupplier;
  }

  static IouGeometry of(Box box) {
    return new IouGeometry(box, box.area(), null);
  }

  static IouGeometry of(Mask mask) {
    return new IouGeometry(mask.computeBounds(), (double) mask.computeArea(), () -> mask);
  }

  static IouGeometry of(CocoRle.MaskBounds maskBounds, Supplier<Mask> maskSupplier) {
    return new IouGeometry(maskBounds.bounds(), (double) maskBounds.area(), maskSupplier);
  }

  Box getBounds() {
    return bounds;
  }

  double getArea() {
    return area;
  }

  /// Returns null if this geometry is a box.
  @Nullable Mask getMask() {
    if (mask == null && maskSupplier != null) {
      mask = maskSupplier.get();
    }
    return mask;
  }

  /// Returns an upper bound of [#computeIntersection] without decoding either mask.
  double computeMaxIntersection(IouGeometry other) {
    double boxIntersection = bounds.intersection(other.bounds);
    return maskSupplier == null || other.maskSupplier == null
        ? boxIntersection
        : Math.min(boxIntersection, Math.min(area, other.area));
  }

  double computeIntersection(IouGeometry other) {
    double boxIntersection = bounds.intersection(other.bounds);
    return boxIntersection == 0 || maskSupplier == null || other.maskSupplier == null
        ? boxIntersection
        : (double)
            requireNonNull(getMask()).computeIntersectionArea(requireNonNull(other.getMask()));
  }
}
