package org.lotuspick.prediction.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.vision.Box;
import org.lotuspick.prediction.DetectorSettings;

/// Per-class non-maximum suppression (NMS).
final class NonMaxSuppression {
  private static final int MAX_CANDIDATES = 30_000;
  private static final int MAX_DETECTIONS = 300;

  private NonMaxSuppression() {}

  /// The candidates that no higher-scoring one of their class suppresses, by descending score.
  static List<Candidate> selectDetections(
      HostTensor boxes, HostTensor scores, DetectorSettings settings) {
    int classCount = scores.shape().get(1);
    long[] sortKeys = computeSortKeys(scores.values(), classCount, settings);
    float[] boxValues = boxes.values();
    List<Candidate> detections = new ArrayList<>();
    for (int i = sortKeys.length - 1;
        i >= Math.max(0, sortKeys.length - MAX_CANDIDATES) && detections.size() < MAX_DETECTIONS;
        i--) {
      int scoreIndex = ~(int) sortKeys[i];
      int rowIndex = scoreIndex / classCount;
      int offset = 4 * rowIndex;
      Box box =
          Box.around(
              boxValues[offset],
              boxValues[offset + 1],
              boxValues[offset + 2],
              boxValues[offset + 3]);
      var candidate =
          new Candidate(rowIndex, scoreIndex % classCount, scores.values()[scoreIndex], box);
      if (!isSuppressed(candidate, detections, settings.iouThreshold())) {
        detections.add(candidate);
      }
    }
    return detections;
  }

  private static boolean isSuppressed(
      Candidate candidate, List<Candidate> detections, double iouThreshold) {
    for (Candidate detection : detections) {
      if (detection.classIndex() == candidate.classIndex()
          && detection.box().iou(candidate.box()) > iouThreshold) {
        return true;
      }
    }
    return false;
  }

  /// Packs score and index into a long, ascending: positive floats sort like their bit patterns.
  private static long[] computeSortKeys(float[] scores, int classCount, DetectorSettings settings) {
    return IntStream.range(0, scores.length)
        .filter(scoreIndex ->
            scores[scoreIndex] > settings.confidenceThreshold()
                && (settings.multiLabel() || isTopClass(scores, scoreIndex, classCount)))
        .mapToLong(scoreIndex ->
            (long) Float.floatToIntBits(scores[scoreIndex]) << 32
                | Integer.toUnsignedLong(~scoreIndex))
        .sorted()
        .toArray();
  }

  private static boolean isTopClass(float[] scores, int scoreIndex, int classCount) {
    int rowStart = scoreIndex - scoreIndex % classCount;
    return IntStream.range(rowStart, rowStart + classCount)
        .noneMatch(otherIndex ->
            scores[otherIndex] > scores[scoreIndex]
                || (scores[otherIndex] == scores[scoreIndex] && otherIndex < scoreIndex));
  }
}
