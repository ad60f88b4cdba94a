package org.lotuspick.robust.internal;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.api.vision.Point;
import org.lotuspick.support.pick.FruitGeometry;

/// The geometric features of a fruit that all three steps use.
///
/// @param radius half of its longest extent, in pixels: the size least affected by occlusion
/// @param geometry empty where too few of its pixels have depth
record FruitFeatures(Mask mask, Point center, double radius, Optional<FruitGeometry> geometry) {
  static FruitFeatures of(Mask mask, @Nullable DepthImage depthImage) {
    Box bounds = mask.computeBounds();
    double radius = Math.max(bounds.width(), bounds.height()) / 2;
    var geometry =
        Optional.ofNullable(depthImage).flatMap(image -> FruitGeometry.measure(mask, image));
    return new FruitFeatures(mask, mask.centroid(), radius, geometry);
  }

  /// The distance in pixels from `point` to the fruit's mask; 0 inside it.
  double distanceTo(Point point) {
    return findNearestPixel(mask, point).distanceTo(point);
  }

  /// Lower for the stalk endpoint that is attached to this fruit, even if both lie on its mask.
  double computeEndpointCost(Point point) {
    return distanceTo(point) + center.distanceTo(point);
  }

  /// Returns `point` if it is on `mask`, or else the center of the nearest mask pixel.
  static Point findNearestPixel(Mask mask, Point point) {
    if (mask.contains((int) Math.floor(point.x()), (int) Math.floor(point.y()))) {
      return point;
    }
    double[] bestMatch = {Double.POSITIVE_INFINITY, 0, 0};
    mask.forEachRun((row, x1, x2) -> {
      double x = Math.clamp(Math.floor(point.x()), x1, x2 - 1) + 0.5;
      double y = row + 0.5;
      double squaredDistance =
          (x - point.x()) * (x - point.x()) + (y - point.y()) * (y - point.y());
      if (squaredDistance < bestMatch[0]) {
        bestMatch[0] = squaredDistance;
        bestMatch[1] = x;
        bestMatch[2] = y;
      }
    });
    return new Point(bestMatch[1], bestMatch[2]);
  }
}
