package org.lotuspick.support.pick;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.api.vision.Point;
import org.lotuspick.support.Percentiles;

/// The depth samples on a stalk's mask that are continuous with a grasp point, toward the fruit and
/// away from it. They reach the fruit on its own stalk, but not on an occluder in front of the
/// stalk, nor on another plant's stalk behind the fruit.
///
/// All lengths in this class are in fruit radii. A distance is measured in the image plane from the
/// fruit's centroid, and an offset in depth from the fruit's surface.
public final class StalkTrace {
  private static final double BIN_WIDTH = 0.05;

  /// The largest change of offset per unit of distance.
  private static final double MAX_SLOPE = 1.2;

  /// The prior standard deviation of a stalk's slope.
  private static final double PRIOR_SLOPE = 0.5;

  /// The length over which a stalk is modeled as a straight line.
  private static final double LINEAR_FIT_LENGTH = 1.5;

  /// The offsets at which a stalk joins its fruit, whose center is at about 0.7.
  private static final double MIN_ATTACHMENT_OFFSET = -0.1;

  private static final double MAX_ATTACHMENT_OFFSET = 1;

  /// The maximum residual of a point on the stalk's axis from the fitted line, excluding noise.
  private static final double MAX_RESIDUAL = 0.35;

  /// The maximum distance of a grasp point from the stalk's mask.
  private static final double MAX_LATERAL_DISTANCE = 0.1;

  /// Depth samples that differ from the trace by more than this are background.
  private static final double BACKGROUND_OFFSET = 6;

  private record DepthSample(double distance, double offset) {}

  /// A least-squares line through `mean`.
  private record Line(DepthSample mean, double slope, double slopeError) {
    double getOffset(double distance) {
      return mean.offset + slope * (distance - mean.distance);
    }

    double getError(double distance) {
      return slopeError * Math.abs(distance - mean.distance);
    }
  }

  private final FruitGeometry fruit;
  private final double tolerance;
  private final DepthSample graspSample;
  private final boolean graspOnStalk;

  /// The offsets of the mask's depth samples, binned by distance.
  private final NavigableMap<Double, double[]> offsetsByDistance = new TreeMap<>();

  /// The mean offset of the traced depth samples, by distance.
  private final NavigableMap<Double, Double> trace = new TreeMap<>();

  /// Traces the stalk from the point at `pixel` and depth `z`.
  ///
  /// @param depthImage aligned to the color image
  public StalkTrace(
      Mask stalkMask, FruitGeometry fruit, DepthImage depthImage, Point pixel, double z) {
    this.fruit = fruit;
    tolerance = fruit.getDepthTolerance() / fruit.halfExtent();
    graspSample = new DepthSample(toDistance(pixel), toOffset(z));
    double measuredDepth = depthImage.metres((int) pixel.x(), (int) pixel.y());
    boolean occluded =
        measuredDepth > 0
            && toOffset(measuredDepth) < graspSample.offset - MAX_RESIDUAL - tolerance;
    graspOnStalk = !occluded && fruit.isNear(stalkMask, pixel, MAX_LATERAL_DISTANCE);
    int stride = (int) Math.ceil(BIN_WIDTH / 2 * fruit.halfExtent() / fruit.pixelSize());
    Map<Double, DoubleStream.Builder> offsets = new HashMap<>();
    stalkMask.forEachRun((y, x1, x2) -> {
      for (int x = x1; y % stride == 0 && x < x2; x += stride) {
        if (depthImage.getRawValue(x, y) > 0) {
          offsets
              .computeIfAbsent(toDistance(new Point(x + 0.5, y + 0.5)), _ -> DoubleStream.builder())
              .add(toOffset(depthImage.metres(x, y)));
        }
      }
    });
    offsets.forEach(
        (distance, values) -> offsetsByDistance.put(distance, values.build().toArray()));
    extendTrace(offsetsByDistance.headMap(graspSample.distance, false).descendingMap());
    extendTrace(offsetsByDistance.tailMap(graspSample.distance, true));
  }

  /// Whether the grasp point is visible and on the traced surface, and that surface is attached to
  /// the fruit.
  public boolean isContinuous() {
    if (trace.isEmpty() || !graspOnStalk || isOccluder()) {
      return false;
    }
    Line localFit = fitLine(Math.clamp(graspSample.distance, trace.firstKey(), trace.lastKey()));
    if (Math.abs(graspSample.offset - localFit.getOffset(graspSample.distance))
        > MAX_RESIDUAL + tolerance + localFit.getError(graspSample.distance)) {
      return false;
    }
    // A stalk joins its fruit at the visible edge, or continues behind the fruit toward its center.
    Line innerFit = fitLine(trace.firstKey());
    return isAttached(innerFit.getOffset(1), innerFit.getError(1))
        || isAttached(innerFit.getOffset(0), innerFit.getError(0));
  }

  /// The fraction of the mask's non-background depth samples that are outliers. It is large for a
  /// mask that merges two stalks. The trace must be [continuous][#isContinuous].
  public double getOutlierFraction() {
    double maxDistance = graspSample.distance + LINEAR_FIT_LENGTH;
    int sampleCount = 0;
    int outlierCount = 0;
    for (var bin : offsetsByDistance.entrySet()) {
      // Far from the grasp point, the trace may have switched to the other stalk.
      var nearestEntry =
          Objects.requireNonNullElse(
              trace.floorEntry(Math.min(bin.getKey(), maxDistance)), trace.firstEntry());
      double maxDifference =
          MAX_RESIDUAL
              + 2 * tolerance
              + PRIOR_SLOPE * Math.abs(bin.getKey() - nearestEntry.getKey());
      for (double offset : bin.getValue()) {
        double difference = Math.abs(offset - nearestEntry.getValue());
        sampleCount += difference < BACKGROUND_OFFSET ? 1 : 0;
        outlierCount += difference < BACKGROUND_OFFSET && difference > maxDifference ? 1 : 0;
      }
    }
    return (double) outlierCount / sampleCount;
  }

  private void extendTrace(Map<Double, double[]> orderedBins) {
    DepthSample previousSample = graspSample;
    for (var bin : orderedBins.entrySet()) {
      double maxDifference =
          tolerance + MAX_SLOPE * Math.abs(bin.getKey() - previousSample.distance);
      double sum = 0;
      int sampleCount = 0;
      for (double offset : bin.getValue()) {
        if (Math.abs(offset - previousSample.offset) <= maxDifference) {
          sum += offset;
          sampleCount++;
        }
      }
      if (sampleCount > 0) {
        previousSample = new DepthSample(bin.getKey(), sum / sampleCount);
        trace.put(previousSample.distance, previousSample.offset);
      }
    }
  }

  /// Whether the trace ends at a depth discontinuity, behind which samples attach to the fruit.
  private boolean isOccluder() {
    // NaN, if there are no inner offsets, fails the comparison.
    double median =
        Percentiles.computeMedian(
            offsetsByDistance.headMap(trace.firstKey()).values().stream()
                .flatMapToDouble(DoubleStream::of));
    return median > trace.firstEntry().getValue() + MAX_RESIDUAL + tolerance
        && isAttached(median, MAX_RESIDUAL);
  }

  private boolean isAttached(double offset, double error) {
    double margin = error + tolerance / 3;
    return offset >= MIN_ATTACHMENT_OFFSET - margin && offset <= MAX_ATTACHMENT_OFFSET + margin;
  }

  /// Fits the trace around `distance`, which must be within its range.
  private Line fitLine(double distance) {
    double nearestDistance = requireNonNull(trace.floorKey(distance));
    Map<Double, Double> samples =
        trace.subMap(
            Math.min(nearestDistance, distance - LINEAR_FIT_LENGTH),
            true,
            distance + LINEAR_FIT_LENGTH,
            true);
    DepthSample mean =
        new DepthSample(computeMean(samples.keySet()), computeMean(samples.values()));
    double variance = 0;
    double covariance = 0;
    for (var sample : samples.entrySet()) {
      double delta = sample.getKey() - mean.distance;
      variance += delta * delta / samples.size();
      covariance += delta * (sample.getValue() - mean.offset) / samples.size();
    }
    // Stereo noise is correlated, so more samples on a short segment do not reduce the slope error.
    double deviation = tolerance / 3;
    double regularizedVariance = variance + Math.pow(deviation / PRIOR_SLOPE, 2);
    return new Line(
        mean, covariance / regularizedVariance, deviation / Math.sqrt(regularizedVariance));
  }

  private static double computeMean(Collection<Double> values) {
    return values.stream().mapToDouble(Double::doubleValue).average().orElseThrow();
  }

  private double toDistance(Point pixel) {
    double distance = pixel.distanceTo(fruit.centroid()) * fruit.pixelSize() / fruit.halfExtent();
    return Math.rint(distance / BIN_WIDTH) * BIN_WIDTH;
  }

  private double toOffset(double z) {
    return (z - fruit.surfaceDepth()) / fruit.halfExtent();
  }
}
