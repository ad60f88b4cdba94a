package org.lotuspick.prediction.internal;

/// The foreground probability of each prototype pixel around an instance.
///
/// @param threshold the probability at the mask's boundary
/// @param scoreFactor the factor that the instance's score is multiplied by
record MaskProbabilities(float[][] rows, float threshold, double scoreFactor) {
  /// Prevents a box with only low probabilities from getting a mask of noise.
  private static final float MIN_PEAK_PROBABILITY = 0.5f;

  /// Sets the threshold to half of the peak probability. That is 0.5 for any object a few prototype
  /// pixels wide. A stalk one pixel wide is blurred to a lower peak, and its full width at half
  /// maximum is its true width; at 0.5 its mask would be fragmented.
  static MaskProbabilities thresholdAtHalfPeak(float[][] rows) {
    float peak = MIN_PEAK_PROBABILITY;
    for (float[] row : rows) {
      for (float probability : row) {
        peak = Math.max(peak, probability);
      }
    }
    return new MaskProbabilities(rows, peak / 2, 1);
  }

  /// Sets the threshold that maximizes the expected IoU J. Adding a pixel raises J if its
  /// probability exceeds J / (1 + J), so the threshold iterates to that fixed point: near 0.5 for a
  /// sharp fruit, and lower for a stalk whose position is uncertain. J is the `scoreFactor`.
  static MaskProbabilities thresholdAtBestIou(float[][] rows) {
    float threshold = 0;
    while (true) {
      double iou = computeExpectedIou(rows, threshold);
      float nextThreshold = (float) (iou / (1 + iou));
      if (!(nextThreshold > threshold)) {
        return new MaskProbabilities(rows, threshold, iou);
      }
      threshold = nextThreshold;
    }
  }

  /// The expected IoU of the mask at `threshold` with the object: 1 if every probability is 0 or 1,
  /// and near 0 if all probabilities in the box are low.
  private static double computeExpectedIou(float[][] rows, float threshold) {
    double intersection = 0;
    double union = 0;
    for (float[] row : rows) {
      for (float probability : row) {
        intersection += probability > threshold ? probability : 0;
        union += probability > threshold ? 1 : probability;
      }
    }
    return intersection == 0 ? 0 : intersection / union;
  }
}
