package org.lotuspick.robust.internal;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.pick.DepthEstimator;
import org.lotuspick.api.pick.Grip;
import org.lotuspick.api.vision.Point;
import org.lotuspick.support.pick.FruitGeometry;
import org.lotuspick.support.pick.StalkTrace;
import org.osgi.service.component.annotations.Component;

/// Fits a line to the stalk's depth samples that are consistent with the fruit's depth and with
/// each other. Without inliers it falls back to the fruit center's depth, flagged as inferred.
@Component
@Part(name = "robust", summary = "A line fit along the stalk, validated against the fruit's depth")
public final class LineFitDepthEstimator implements DepthEstimator {
  /// The stalk length on either side of the grasp point that is treated as straight.
  private static final double FIT_WINDOW_METERS = 0.06;

  /// The maximum error from extrapolating a fit to the grasp point, unless the sensor noise is
  /// larger.
  private static final double MAX_EXTRAPOLATION_ERROR_RADII = 0.2;

  /// The prior standard deviation of a stalk's depth slope.
  private static final double SLOPE_PRIOR_STD_DEV = 0.4;

  /// The minimum stalk length that inliers must cover.
  private static final double MIN_SUPPORT_METERS = 0.006;

  /// The upper bounds of the fit window and the minimum support for small fruit, in fruit radii.
  private static final double FIT_WINDOW_RADII = 2;

  private static final double MIN_SUPPORT_RADII = 0.1;

  /// The surface with the most inliers may be an occluder, so the next one is tried too.
  private static final int MAX_SURFACE_COUNT = 2;

  private static final int HYPOTHESIS_POINT_COUNT = 16;

  /// Depth as a linear function of the arc length along the stalk in pixels.
  private record LinearFit(double intercept, double slope) {
    double predictDepth(double arcLength) {
      return intercept + slope * arcLength;
    }

    boolean isInlier(double arcLength, double depth, double tolerance) {
      return Math.abs(depth - predictDepth(arcLength)) <= tolerance;
    }
  }

  @Override
  public Step prepare(Options options) {
    return (pair, grip, depth) -> {
      FruitFeatures fruit = FruitFeatures.of(pair.fruitMask(), depth);
      return fruit
          .geometry()
          .map(geometry ->
              estimateDepths(
                  Centerline.of(pair.stalkMask()).orientFrom(fruit), fruit, geometry, grip, depth));
    };
  }

  private static Depths estimateDepths(
      Centerline centerline,
      FruitFeatures fruit,
      FruitGeometry geometry,
      Grip grip,
      DepthImage depthImage) {
    double arcLength = centerline.findNearestNode(grip.pickingPoint()).arcLength();
    double windowPixels =
        Math.min(FIT_WINDOW_METERS, FIT_WINDOW_RADII * geometry.halfExtent())
            / geometry.pixelSize();
    double minSupportPixels =
        Math.min(MIN_SUPPORT_METERS, MIN_SUPPORT_RADII * geometry.halfExtent())
            / geometry.pixelSize();
    List<DepthSample> samples =
        DepthSample.collectForegroundSamples(centerline, geometry, depthImage);
    List<DepthSample> candidates =
        new ArrayList<>(
            DepthSample.filterByFruitDepth(
                samples, centerline, fruit, geometry, DepthSample.MAX_DEPTH_SLOPE));
    candidates.removeIf(sample -> Math.abs(sample.arcLength() - arcLength) > windowPixels);
    OptionalDouble keyPointDepth = OptionalDouble.of(geometry.surfaceDepth());
    // The sensor measures the stalk's surface; its axis is about one radius deeper.
    double stalkRadius = 0.45 * centerline.width() * geometry.pixelSize();
    for (int surfaceIndex = 0; surfaceIndex < MAX_SURFACE_COUNT; surfaceIndex++) {
      List<DepthSample> inliers = findInliers(candidates, geometry);
      if (inliers.size() < Math.max(6, 3 * minSupportPixels)) {
        break;
      }
      LinearFit fit = fitLeastSquares(inliers, geometry);
      double z = fit.predictDepth(arcLength) + stalkRadius;
      Point graspPoint = grip.pickingPoint();
      if (canExtrapolate(inliers, arcLength, geometry)
          && new StalkTrace(centerline.mask(), geometry, depthImage, graspPoint, z)
              .isContinuous()) {
        double headingDepth = fit.predictDepth(arcLength - graspPoint.distanceTo(grip.heading()));
        return new Depths(z, keyPointDepth, headingDepth + stalkRadius, false);
      }
      candidates.removeAll(Set.copyOf(inliers));
    }
    double centerDepth = geometry.sphere().center().z();
    return new Depths(centerDepth, keyPointDepth, centerDepth, true);
  }

  /// Whether `samples` determine the depth at `arcLength`. The slope over a short range is
  /// uncertain, so it is valid only nearby.
  private static boolean canExtrapolate(
      List<DepthSample> samples, double arcLength, FruitGeometry geometry) {
    DoubleSummaryStatistics arcLengthStats =
        samples.stream().mapToDouble(DepthSample::arcLength).summaryStatistics();
    double depthStdDev = geometry.getDepthTolerance() / 3;
    double arcLengthStdDev =
        (arcLengthStats.getMax() - arcLengthStats.getMin()) * geometry.pixelSize() / Math.sqrt(12);
    double slopeError = 1 / Math.hypot(1 / SLOPE_PRIOR_STD_DEV, arcLengthStdDev / depthStdDev);
    return Math.abs(arcLength - arcLengthStats.getAverage()) * geometry.pixelSize() * slopeError
        <= Math.max(MAX_EXTRAPOLATION_ERROR_RADII * geometry.halfExtent(), depthStdDev);
  }

  /// The largest consensus set, as in RANSAC but with hypotheses from evenly spaced samples.
  private static List<DepthSample> findInliers(List<DepthSample> samples, FruitGeometry geometry) {
    double tolerance = geometry.getDepthTolerance();
    int stride = Math.max(1, samples.size() / HYPOTHESIS_POINT_COUNT);
    double[] arcLengths = samples.stream().mapToDouble(DepthSample::arcLength).toArray();
    double[] depths = samples.stream().mapToDouble(DepthSample::depth).toArray();
    LinearFit bestFit = new LinearFit(0, 0);
    int maxInlierCount = 0;
    for (int i = 0; i < samples.size(); i += stride) {
      for (int j = i; j < samples.size(); j += stride) {
        DepthSample a = samples.get(i);
        DepthSample b = samples.get(j);
        double slope =
            a.arcLength() == b.arcLength()
                ? 0
                : (b.depth() - a.depth()) / (b.arcLength() - a.arcLength());
        if (Math.abs(slope) <= DepthSample.MAX_DEPTH_SLOPE * geometry.pixelSize()) {
          LinearFit hypothesis = new LinearFit(a.depth() - slope * a.arcLength(), slope);
          int inlierCount = 0;
          for (int k = 0; k < depths.length; k++) {
            inlierCount += hypothesis.isInlier(arcLengths[k], depths[k], tolerance) ? 1 : 0;
          }
          bestFit = inlierCount > maxInlierCount ? hypothesis : bestFit;
          maxInlierCount = Math.max(maxInlierCount, inlierCount);
        }
      }
    }
    LinearFit fit = bestFit;
    return samples.stream()
        .filter(sample -> fit.isInlier(sample.arcLength(), sample.depth(), tolerance))
        .toList();
  }

  private static LinearFit fitLeastSquares(List<DepthSample> samples, FruitGeometry geometry) {
    double meanArcLength =
        samples.stream().mapToDouble(DepthSample::arcLength).average().orElseThrow();
    double meanDepth = samples.stream().mapToDouble(DepthSample::depth).average().orElseThrow();
    double covariance = 0;
    double variance = 0;
    for (DepthSample sample : samples) {
      covariance += (sample.arcLength() - meanArcLength) * (sample.depth() - meanDepth);
      variance += (sample.arcLength() - meanArcLength) * (sample.arcLength() - meanArcLength);
    }
    // Ridge regularization: a short range of noisy samples shrinks the slope toward 0.
    double tolerancePixels = geometry.getDepthTolerance(meanDepth) / geometry.pixelSize();
    double slope = covariance / (variance + samples.size() * tolerancePixels * tolerancePixels / 4);
    return new LinearFit(meanDepth - slope * meanArcLength, slope);
  }
}
