package org.lotuspick.evaluation;

import java.util.List;
import java.util.function.DoublePredicate;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.data.Label;

/// COCO matching of the detections of one class in one image to the ground truth.
final class CocoMatcher {
  /// The number of IoU thresholds: 0.5 to 0.95 in steps of 0.05.
  static final int THRESHOLD_COUNT = 10;

  private static final double MIN_IOU = 0.5;

  /// A label. Only a regular object counts toward recall and matches at most one detection.
  record GroundTruthObject(IouGeometry geometry, Label.Kind kind) {
    boolean isRegularObject() {
      return kind == Label.Kind.OBJECT;
    }

    /// Whether overlap is computed as intersection over the detection area instead of IoU.
    boolean isIgnoreRegion() {
      return kind == Label.Kind.CROWD || kind == Label.Kind.VOID;
    }
  }

  /// The result for one detection. Bit `t` of each bit mask corresponds to IoU threshold `t`.
  record MatchResult(double score, int truePositiveBits, int falsePositiveBits) {
    int packBits() {
      return truePositiveBits << THRESHOLD_COUNT | falsePositiveBits;
    }
  }

  private final List<GroundTruthObject> groundTruths;
  private final double[] scores;
  private final double[] areas;

  /// The IoU of each detection with each label; a row is null if no IoU reaches `MIN_IOU`.
  private final double[] @Nullable [] iouMatrix;

  /// @param detections sorted by descending score
  CocoMatcher(List<GroundTruthObject> groundTruths, List<IouGeometry> detections, double[] scores) {
    this.groundTruths = groundTruths;
    this.scores = scores;
    areas = detections.stream().mapToDouble(IouGeometry::getArea).toArray();
    iouMatrix = new double[detections.size()][];
    for (int i = 0; i < iouMatrix.length; i++) {
      iouMatrix[i] = computeIous(detections.get(i));
    }
  }

  /// Adds the results for the objects with `minArea <= area < maxArea`. A detection is ignored if
  /// its matched label is outside that range, or if it is unmatched and outside it itself.
  void addMatchesTo(PrecisionRecallCurve curve, double minArea, double maxArea) {
    DoublePredicate areaFilter = area -> area >= minArea && area < maxArea;
    boolean[] isEvaluated = new boolean[groundTruths.size()];
    boolean[] hasPriority = new boolean[groundTruths.size()];
    for (int labelIndex = 0; labelIndex < isEvaluated.length; labelIndex++) {
      GroundTruthObject label = groundTruths.get(labelIndex);
      isEvaluated[labelIndex] =
          label.isRegularObject() && areaFilter.test(label.geometry.getArea());
      // Pascal VOC assigns a detection to the label with the highest IoU, even if difficult.
      hasPriority[labelIndex] = isEvaluated[labelIndex] || label.kind == Label.Kind.DIFFICULT;
      if (isEvaluated[labelIndex]) {
        curve.addLabel();
      }
    }
    int[] matchedBits = new int[isEvaluated.length];
    for (int detectionIndex = 0; detectionIndex < areas.length; detectionIndex++) {
      double[] iouRow = iouMatrix[detectionIndex];
      int truePositiveBits = 0;
      int falsePositiveBits =
          areaFilter.test(areas[detectionIndex]) ? (1 << THRESHOLD_COUNT) - 1 : 0;
      for (int thresholdIndex = 0;
          iouRow != null && thresholdIndex < THRESHOLD_COUNT;
          thresholdIndex++) {
        int thresholdBit = 1 << thresholdIndex;
        int matchIndex = findBestMatch(iouRow, thresholdIndex, hasPriority, matchedBits);
        if (matchIndex >= 0) {
          matchedBits[matchIndex] |=
              groundTruths.get(matchIndex).isRegularObject() ? thresholdBit : 0;
          truePositiveBits |= isEvaluated[matchIndex] ? thresholdBit : 0;
          falsePositiveBits &= ~thresholdBit;
        }
      }
      if ((truePositiveBits | falsePositiveBits) != 0) {
        curve.addResult(
            new MatchResult(scores[detectionIndex], truePositiveBits, falsePositiveBits));
      }
    }
  }

  /// Returns the index of the unmatched label with the highest IoU, or -1; priority labels first.
  private static int findBestMatch(
      double[] ious, int thresholdIndex, boolean[] hasPriority, int[] matchedBits) {
    double iouThreshold = MIN_IOU + thresholdIndex * ((0.95 - MIN_IOU) / (THRESHOLD_COUNT - 1));
    int bestIndex = -1;
    for (int labelIndex = 0; labelIndex < ious.length; labelIndex++) {
      if (ious[labelIndex] >= iouThreshold
          && (matchedBits[labelIndex] >> thresholdIndex & 1) == 0) {
        if (bestIndex < 0
            || (hasPriority[labelIndex] == hasPriority[bestIndex]
                ? ious[labelIndex] >= ious[bestIndex]
                : hasPriority[labelIndex])) {
          bestIndex = labelIndex;
        }
      }
    }
    return bestIndex;
  }

  /// Checks an IoU upper bound from boxes and areas first, which avoids decoding most masks.
  private double @Nullable [] computeIous(IouGeometry detection) {
    double[] iouRow = null;
    for (int labelIndex = 0; labelIndex < groundTruths.size(); labelIndex++) {
      GroundTruthObject groundTruth = groundTruths.get(labelIndex);
      double maxIntersection = detection.computeMaxIntersection(groundTruth.geometry);
      if (computeIou(detection, groundTruth, maxIntersection) >= MIN_IOU) {
        double intersection = detection.computeIntersection(groundTruth.geometry);
        iouRow = iouRow == null ? new double[groundTruths.size()] : iouRow;
        iouRow[labelIndex] = computeIou(detection, groundTruth, intersection);
      }
    }
    return iouRow;
  }

  private static double computeIou(
      IouGeometry detection, GroundTruthObject groundTruth, double intersectionArea) {
    double unionArea =
        groundTruth.isIgnoreRegion()
            ? detection.getArea()
            : detection.getArea() + groundTruth.geometry().getArea() - intersectionArea;
    return intersectionArea == 0 ? 0 : intersectionArea / unionArea;
  }
}
