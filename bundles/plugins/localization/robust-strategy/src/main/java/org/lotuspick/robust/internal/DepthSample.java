package org.lotuspick.robust.internal;

import java.util.ArrayList;
import java.util.List;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.vision.Point;
import org.lotuspick.support.pick.FruitGeometry;

/// One depth sample on a stalk's centerline.
///
/// @param arcLength the distance along the centerline from its start, in pixels
/// @param depth in meters
record DepthSample(double arcLength, double depth) {
  /// The maximum change in a stalk's depth per meter of its length parallel to the image plane.
  static final double MAX_DEPTH_SLOPE = 1.5;

  /// The distance from the centerline, in fruit radii, at which the outer depths are sampled.
  private static final double OUTER_OFFSET_RADII = 0.6;

  /// The depths on both sides of a stalk; 0 is invalid.
  private record LateralDepths(double left, double right) {
    /// NaN unless both depths are valid.
    double computeMean() {
      return left > 0 && right > 0 ? (left + right) / 2 : Double.NaN;
    }

    boolean areBehind(double z) {
      return (left == 0 || left > z) && (right == 0 || right > z);
    }
  }

  /// The `samples` that are consistent with the fruit's depth for a slope of at most `maxSlope`.
  static List<DepthSample> filterByFruitDepth(
      List<DepthSample> samples,
      Centerline centerline,
      FruitFeatures fruit,
      FruitGeometry geometry,
      double maxSlope) {
    double fruitDistance = fruit.distanceTo(centerline.getStart());
    // The stalk starts half a radius behind the fruit's surface.
    double startOffset = fruit.radius() * geometry.pixelSize() / 2;
    return samples.stream()
        .filter(sample ->
            Math.abs(sample.depth - geometry.surfaceDepth() - startOffset)
                <= (fruit.radius() + maxSlope * (fruitDistance + sample.arcLength))
                        * geometry.pixelSize()
                    + 2 * geometry.getDepthTolerance())
        .toList();
  }

  /// The samples along `centerline`, except those at the same depth as both sides of the stalk.
  static List<DepthSample> collectForegroundSamples(
      Centerline centerline, FruitGeometry geometry, DepthImage depthImage) {
    List<DepthSample> samples = new ArrayList<>();
    double fruitRadius = geometry.halfExtent();
    // Stereo matching dilates thin objects, so the background is sampled at `lateralOffset`.
    double lateralOffset = 1.5 * centerline.width() + 4;
    // At close range the dilation is many times a thin stalk's width, but the fruit is larger.
    double outerOffset =
        Math.max(lateralOffset, OUTER_OFFSET_RADII * fruitRadius / geometry.pixelSize());
    for (Centerline.Node node : centerline.nodes()) {
      UnitVector2 tangent =
          centerline.getDirection(node.arcLength()).orElse(new UnitVector2(0, -1));
      double backgroundDepth =
          readLateralDepths(depthImage, node.position(), tangent, lateralOffset).computeMean();

      LateralDepths outerDepths =
          readLateralDepths(depthImage, node.position(), tangent, outerOffset);
      int maxAxialOffset = centerline.nodes().size() == 1 ? (int) node.endDistance() / 2 : 0;
      for (int axialOffset = -maxAxialOffset; axialOffset <= maxAxialOffset; axialOffset++) {
        for (int lateralIndex = -1; lateralIndex <= 1; lateralIndex++) {
          double offset = lateralIndex * centerline.width() / 4;
          Point point = tangent.offsetPoint(node.position(), axialOffset, offset);
          boolean isOnStalk = centerline.mask().contains((int) point.x(), (int) point.y());
          double z = isOnStalk ? readDepth(depthImage, point) : 0;
          if (z > 0
              && (!(Math.abs(z - backgroundDepth) < geometry.getDepthTolerance(z))
                  || outerDepths.areBehind(z + fruitRadius))) {
            samples.add(new DepthSample(node.arcLength() - axialOffset, z));
          }
        }
      }
    }
    return samples;
  }

  private static LateralDepths readLateralDepths(
      DepthImage depthImage, Point point, UnitVector2 tangent, double lateralOffset) {
    return new LateralDepths(
        readDepth(depthImage, tangent.offsetPoint(point, 0, -lateralOffset)),
        readDepth(depthImage, tangent.offsetPoint(point, 0, lateralOffset)));
  }

  private static double readDepth(DepthImage depthImage, Point point) {
    return depthImage.metres((int) Math.floor(point.x()), (int) Math.floor(point.y()));
  }
}
