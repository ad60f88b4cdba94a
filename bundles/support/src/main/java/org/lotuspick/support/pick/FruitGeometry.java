package org.lotuspick.support.pick;

import java.util.Optional;
import java.util.stream.IntStream;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.pick.Sphere;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.api.vision.Point;

/// A fruit's depth and size in the camera frame. Strategies and validation derive their thresholds
/// from it. Lengths are in meters.
///
/// @param centroid of the mask
/// @param surfaceDepth the median depth of the visible surface
/// @param pixelSize the length that one pixel spans at `surfaceDepth`
/// @param halfExtent half of the mask's longest side, which is least affected by occlusion
/// @param sphere the sphere that has the mask's area and `surfaceDepth`
/// @param noiseStdDev the standard deviation of the depth samples on the fruit
public record FruitGeometry(
    Point centroid,
    double surfaceDepth,
    double pixelSize,
    double halfExtent,
    Sphere sphere,
    double noiseStdDev) {
  private static final int MAX_SAMPLE_COUNT = 1000;
  private static final int MIN_VALID_SAMPLE_COUNT = 5;

  /// In pixels. On a smaller mask, curvature would be measured as noise, so the noise is set to 0.
  private static final int MIN_NOISE_AREA = 200;

  /// Measures the fruit; empty if too few pixels of `mask` have valid depth.
  ///
  /// @param depthImage aligned to the color image
  public static Optional<FruitGeometry> measure(Mask mask, DepthImage depthImage) {
    long area = mask.computeArea();
    int stride = Math.max(1, (int) Math.sqrt((double) area / MAX_SAMPLE_COUNT));
    // Wider than a stereo matcher's smoothing, yet narrow enough to neglect the fruit's curvature.
    int noiseOffset = area < MIN_NOISE_AREA ? 0 : (int) Math.sqrt((double) area) / 10;
    IntStream.Builder samples = IntStream.builder();
    IntStream.Builder secondDifferences = IntStream.builder();
    mask.forEachRun((y, x1, x2) -> {
      for (int x = x1; y % stride == 0 && x < x2; x += stride) {
        int value = depthImage.getRawValue(x, y);
        samples.add(value);
        if (value > 0 && x - noiseOffset >= x1 && x + noiseOffset < x2) {
          int leftValue = depthImage.getRawValue(x - noiseOffset, y);
          int rightValue = depthImage.getRawValue(x + noiseOffset, y);
          if (leftValue > 0 && rightValue > 0) {
            secondDifferences.add(Math.min(0xffff, Math.abs(leftValue - 2 * value + rightValue)));
          }
        }
      }
    });
    int[] values = samples.build().toArray();
    int[] validSamples = IntStream.of(values).filter(value -> value > 0).toArray();
    // If most of a fruit has invalid depth, the valid samples are on its edge or the background.
    if (validSamples.length < Math.max(MIN_VALID_SAMPLE_COUNT, values.length / 5)) {
      return Optional.empty();
    }
    double surfaceDepth = depthImage.depthScale() * selectMedian(validSamples);
    // The median absolute second difference of Gaussian noise is 1.65 standard deviations.
    double noiseStdDev =
        depthImage.depthScale() * selectMedian(secondDifferences.build().toArray()) / 1.65;
    double pixelSize = surfaceDepth / depthImage.intrinsics().fx();
    Box bounds = mask.computeBounds();
    Point centroid = mask.centroid();
    return Optional.of(
        new FruitGeometry(
            centroid,
            surfaceDepth,
            pixelSize,
            Math.max(bounds.width(), bounds.height()) / 2 * pixelSize,
            fitSphere(centroid, area, surfaceDepth, depthImage.intrinsics()),
            noiseStdDev));
  }

  /// The maximum difference between two depth samples of one surface at depth `z`: a stalk's
  /// curvature plus 3 standard deviations of a D435, or 3 of this sensor if it is noisier.
  public double getDepthTolerance(double z) {
    return Math.max(0.003 + 0.006 * z * z, 3 * noiseStdDev);
  }

  /// The depth tolerance at `surfaceDepth`.
  public double getDepthTolerance() {
    return getDepthTolerance(surfaceDepth);
  }

  /// Whether `mask` has a pixel within `radiusMultiplier * halfExtent` of `point` along both axes.
  public boolean isNear(Mask mask, Point point, double radiusMultiplier) {
    Box box = getNeighborhood(point, radiusMultiplier);
    Mask neighborhoodMask =
        Mask.fromPredicate(
            (int) box.x1(), (int) box.y1(), (int) box.x2() + 1, (int) box.y2() + 1, (_, _) -> true);
    return mask.computeIntersectionArea(neighborhoodMask) > 0;
  }

  /// The square that [#isNear] tests, which extends at least one pixel from `point`.
  public Box getNeighborhood(Point point, double radiusMultiplier) {
    return Box.around(point.x(), point.y(), 0, 0)
        .grown(Math.max(1, radiusMultiplier * halfExtent / pixelSize));
  }

  private static Sphere fitSphere(
      Point centroid, long area, double surfaceDepth, Intrinsics intrinsics) {
    Vector3 ray = intrinsics.deproject(centroid, 1);
    double cosine = 1 / ray.norm();
    // Off the optical axis, a sphere's image is longer by 1 / cosine.
    double radiusPerDepth =
        Math.min(0.5, Math.sqrt(area * cosine / (Math.PI * intrinsics.fx() * intrinsics.fy())));
    // The median of a sphere's visible surface is radius / sqrt(2) in front of its center, and
    // more under perspective.
    double medianOffset = Math.sqrt(0.5) + radiusPerDepth / 2;
    double centerDepth = surfaceDepth / (1 - radiusPerDepth * cosine * medianOffset);
    return new Sphere(ray.times(centerDepth), radiusPerDepth * centerDepth);
  }

  /// The median of 16-bit values by radix selection, in linear time; 0 if there are none.
  private static int selectMedian(int[] values) {
    int prefix = 0;
    int rank = values.length / 2;
    for (int bitOffset = 8; bitOffset >= 0 && values.length > 0; bitOffset -= 8) {
      int[] counts = new int[256];
      for (int value : values) {
        counts[value >> bitOffset & 255] += value >> (bitOffset + 8) == prefix ? 1 : 0;
      }
      int digit = 0;
      for (; rank >= counts[digit]; digit++) {
        rank -= counts[digit];
      }
      prefix = prefix << 8 | digit;
    }
    return prefix;
  }
}
