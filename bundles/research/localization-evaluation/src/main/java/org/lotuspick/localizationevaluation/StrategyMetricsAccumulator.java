package org.lotuspick.localizationevaluation;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.camera.GroundTruth;
import org.lotuspick.api.camera.GroundTruth.FruitStalkIndexPair;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.pick.GraspPose;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.pick.Target;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.api.vision.Point;
import org.lotuspick.localizationevaluation.StrategyMetrics.DistractorCounts;
import org.lotuspick.support.Percentiles;

/// Compares the targets of one strategy with the ground truth, frame by frame.
final class StrategyMetricsAccumulator {
  private static final double NEAR_RANGE_METERS = 1;
  private static final double OUTLIER_THRESHOLD_METERS = 0.03;
  private static final double MIN_FRUIT_IOU = 0.5;

  /// Low, because a correct mask 4 pixels wide loses most of its IoU to a 2-pixel offset.
  private static final double MIN_STALK_IOU = 0.2;

  private final Set<String> fruitClasses;
  private final List<Double> positionErrors = new ArrayList<>();
  private final List<Double> nearRangeErrors = new ArrayList<>();
  private final Map<String, DistractorCounts> distractorCounts = new TreeMap<>();
  private int pairCount;
  private int nearPairCount;
  private int targetCount;
  private int correctPairCount;
  private int onStalkCount;
  private int inferredCount;

  /// @param fruitClasses the ground truth classes to pick
  StrategyMetricsAccumulator(Set<String> fruitClasses) {
    this.fruitClasses = fruitClasses;
  }

  /// Adds a frame. `groundTruth` must have pairs, and `picks` must be in the camera frame.
  void addFrame(GroundTruth groundTruth, Picks picks) {
    List<Instance> instances = groundTruth.instances();
    List<FruitStalkIndexPair> groundTruthPairs = requireNonNull(groundTruth.pairs());
    List<FruitStalkIndexPair> unmatchedPairs = new ArrayList<>(groundTruthPairs);
    unmatchedPairs.removeIf(
        pair -> !fruitClasses.contains(instances.get(pair.fruitIndex()).className()));
    pairCount += unmatchedPairs.size();
    nearPairCount +=
        (int) unmatchedPairs.stream().filter(StrategyMetricsAccumulator::isInNearRange).count();
    groundTruth.distractors().forEach(distractor -> countDistractor(distractor, 1, 0));
    for (Target target : picks.targets()) {
      int fruitIndex = findBestMatch(target.pair().fruitMask(), instances, MIN_FRUIT_IOU);
      int stalkIndex = findBestMatch(target.pair().stalkMask(), instances, MIN_STALK_IOU);
      var stalkPairs = groundTruthPairs.stream().filter(pair -> pair.stalkIndex() == stalkIndex);
      FruitStalkIndexPair stalkPair = stalkPairs.findFirst().orElse(null);
      boolean isCorrectPair =
          stalkPair != null
              && stalkPair.fruitIndex() == fruitIndex
              && unmatchedPairs.remove(stalkPair);
      Point point = target.grip().pickingPoint();
      targetCount++;
      correctPairCount += isCorrectPair ? 1 : 0;
      onStalkCount += stalkIndex >= 0 && containsPoint(instances.get(stalkIndex), point) ? 1 : 0;
      inferredCount += target.placement() != null && target.placement().inferred() ? 1 : 0;
      groundTruth.distractors().stream()
          .filter(distractor ->
              containsPoint(distractor, point)
                  || (fruitIndex < 0 && coversThirdOfMask(distractor, target.pair().fruitMask()))
                  || (stalkIndex < 0 && coversThirdOfMask(distractor, target.pair().stalkMask())))
          .forEach(distractor -> countDistractor(distractor, 0, 1));
      Vector3 position = target.findMeasuredPose().map(GraspPose::position).orElse(null);
      if (position != null && stalkIndex < 0) {
        positionErrors.add(Double.POSITIVE_INFINITY);
      } else if (position != null && stalkPair != null && !stalkPair.centerline().isEmpty()) {
        positionErrors.add(computeDistanceToPolyline(position, stalkPair.centerline()));
        if (isCorrectPair && isInNearRange(stalkPair)) {
          nearRangeErrors.add(positionErrors.getLast());
        }
      }
    }
  }

  StrategyMetrics computeMetrics() {
    long outlierCount =
        positionErrors.stream().filter(error -> error > OUTLIER_THRESHOLD_METERS).count();
    return new StrategyMetrics(
        pairCount,
        targetCount,
        computeRatio(correctPairCount, pairCount),
        targetCount - correctPairCount,
        computeRatio(onStalkCount, targetCount),
        nearPairCount,
        computeRatio(nearRangeErrors.size(), nearPairCount),
        computeMedianMm(nearRangeErrors),
        positionErrors.size(),
        inferredCount,
        computeMedianMm(positionErrors),
        computeRatio(outlierCount, positionErrors.size()),
        new TreeMap<>(distractorCounts));
  }

  private void countDistractor(Instance distractor, int visibleCount, int pickedCount) {
    distractorCounts.merge(
        distractor.className(),
        new DistractorCounts(visibleCount, pickedCount),
        (a, b) -> new DistractorCounts(a.seen() + b.seen(), a.targets() + b.targets()));
  }

  private static boolean isInNearRange(FruitStalkIndexPair pair) {
    return !pair.centerline().isEmpty() && pair.centerline().getFirst().z() <= NEAR_RANGE_METERS;
  }

  /// Returns the index of the instance with the highest IoU with `mask`; -1 if below `minIou`.
  private static int findBestMatch(Mask mask, List<Instance> instances, double minIou) {
    int bestIndex = -1;
    double bestIou = minIou;
    for (int i = 0; i < instances.size(); i++) {
      Mask groundTruthMask = instances.get(i).mask();
      double iou = groundTruthMask == null ? 0 : groundTruthMask.computeIou(mask);
      if (iou >= bestIou) {
        bestIndex = i;
        bestIou = iou;
      }
    }
    return bestIndex;
  }

  private static boolean containsPoint(Instance instance, Point point) {
    return instance.mask() != null && instance.mask().contains((int) point.x(), (int) point.y());
  }

  private static boolean coversThirdOfMask(Instance instance, Mask mask) {
    return instance.mask() != null
        && 3 * instance.mask().computeIntersectionArea(mask) >= mask.computeArea();
  }

  private static double computeDistanceToPolyline(Vector3 point, List<Vector3> polyline) {
    double minDistance = point.distanceTo(polyline.getFirst());
    for (int i = 1; i < polyline.size(); i++) {
      Vector3 segmentStart = polyline.get(i - 1);
      Vector3 segment = polyline.get(i).minus(segmentStart);
      double projection =
          segment.norm() == 0 ? 0 : point.minus(segmentStart).dot(segment) / segment.dot(segment);
      Vector3 nearestPoint = segmentStart.plus(segment.times(Math.clamp(projection, 0, 1)));
      minDistance = Math.min(minDistance, point.distanceTo(nearestPoint));
    }
    return minDistance;
  }

  private static @Nullable Double computeRatio(long numerator, int denominator) {
    return denominator == 0 ? null : Double.valueOf((double) numerator / denominator);
  }

  private static @Nullable Double computeMedianMm(List<Double> valuesMeters) {
    double median =
        Percentiles.computeMedian(valuesMeters.stream().mapToDouble(Double::doubleValue));
    return Double.isFinite(median) ? Double.valueOf(1000 * median) : null;
  }
}
