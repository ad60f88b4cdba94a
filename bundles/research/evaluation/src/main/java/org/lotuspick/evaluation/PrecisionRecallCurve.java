package org.lotuspick.evaluation;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.lotuspick.evaluation.CocoMatcher.MatchResult;

/// Accumulates the match results of one class over a dataset and computes its PR and F1 curves.
final class PrecisionRecallCurve {
  /// Precision is sampled at recalls from 0 to 1 in steps of 0.01.
  private static final int RECALL_POINT_COUNT = 101;

  private final List<MatchResult> matchResults = new ArrayList<>();
  private int[] sortedResultBits = new int[0];
  private int labelCount;

  void addLabel() {
    labelCount++;
  }

  void addResult(MatchResult result) {
    matchResults.add(result);
  }

  int getLabelCount() {
    return labelCount;
  }

  /// Returns F1 at confidence thresholds from 0 to 1 in steps of 1 / `stepCount`.
  double[] computeF1Curve(int stepCount) {
    int[] truePositives = new int[stepCount + 2];
    int[] falsePositives = new int[stepCount + 2];
    for (MatchResult result : matchResults) {
      int step = Math.clamp((long) (result.score() * stepCount), 0, stepCount);
      truePositives[step] += result.truePositiveBits() & 1;
      falsePositives[step] += result.falsePositiveBits() & 1;
    }
    double[] curve = new double[stepCount + 1];
    for (int step = stepCount; step >= 0; step--) {
      truePositives[step] += truePositives[step + 1];
      falsePositives[step] += falsePositives[step + 1];
      curve[step] = computeF1(truePositives[step], falsePositives[step]);
    }
    return curve;
  }

  EvaluationMetrics.ClassMetrics computeMetrics(double confidenceThreshold) {
    double[] apByThreshold =
        IntStream.range(0, CocoMatcher.THRESHOLD_COUNT)
            .mapToDouble(this::computeAveragePrecision)
            .toArray();
    int truePositives = 0;
    int falsePositives = 0;
    for (MatchResult result : matchResults) {
      if (result.score() >= confidenceThreshold) {
        truePositives += result.truePositiveBits() & 1;
        falsePositives += result.falsePositiveBits() & 1;
      }
    }
    return new EvaluationMetrics.ClassMetrics(
        labelCount,
        apByThreshold[0],
        Arrays.stream(apByThreshold).average().orElseThrow(),
        (double) truePositives / Math.max(1, truePositives + falsePositives),
        (double) truePositives / labelCount,
        computeF1(truePositives, falsePositives));
  }

  /// The packed bits of each result, by descending score.
  private int[] getSortedResultBits() {
    if (sortedResultBits.length != matchResults.size()) {
      // The sort is stable, so equal scores remain in image order.
      matchResults.sort((a, b) -> Double.compare(b.score(), a.score()));
      sortedResultBits = matchResults.stream().mapToInt(MatchResult::packBits).toArray();
    }
    return sortedResultBits;
  }

  private double computeF1(int truePositives, int falsePositives) {
    return 2.0 * truePositives / (truePositives + falsePositives + labelCount);
  }

  private double computeAveragePrecision(int thresholdIndex) {
    return Arrays.stream(interpolatePrecisions(thresholdIndex)).reduce(0, Double::sum)
        / RECALL_POINT_COUNT;
  }

  /// Returns, for each recall point, the maximum precision at that recall or higher.
  double[] interpolatePrecisions(int thresholdIndex) {
    double[] precisionByTruePositives = new double[labelCount + 2];
    int truePositives = 0;
    int falsePositives = 0;
    for (int resultBits : getSortedResultBits()) {
      falsePositives += resultBits >> thresholdIndex & 1;
      if ((resultBits >> (CocoMatcher.THRESHOLD_COUNT + thresholdIndex) & 1) != 0) {
        truePositives++;
        precisionByTruePositives[truePositives] =
            (double) truePositives / (truePositives + falsePositives);
      }
    }
    for (int i = labelCount; i >= 0; i--) {
      precisionByTruePositives[i] =
          Math.max(precisionByTruePositives[i], precisionByTruePositives[i + 1]);
    }
    double[] curve = new double[RECALL_POINT_COUNT];
    for (int step = 0, requiredTruePositives = 0; step < RECALL_POINT_COUNT; step++) {
      // COCO's recall points are floating-point multiples of 0.01, which breaks ties such as 7/20.
      while ((double) requiredTruePositives / labelCount < step * 0.01) {
        requiredTruePositives++;
      }
      curve[step] = precisionByTruePositives[requiredTruePositives];
    }
    return curve;
  }
}
