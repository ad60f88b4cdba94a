package org.lotuspick.prediction.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MaskProbabilitiesTest {
  private static final int PIXEL_COUNT = 10;

  @Test
  void maximizesExpectedIouOverAllPixelSubsets() {
    Random random = new Random(1);
    for (int trial = 0; trial < 200; trial++) {
      float[] row = new float[PIXEL_COUNT];
      float peak = random.nextFloat();
      IntStream.range(0, PIXEL_COUNT)
          .forEach(pixelIndex -> row[pixelIndex] = peak * random.nextFloat());
      double maxIou =
          IntStream.range(1, 1 << PIXEL_COUNT)
              .mapToDouble(subsetBits -> computeExpectedIou(row, subsetBits))
              .max()
              .orElseThrow();

      assertThat(MaskProbabilities.thresholdAtBestIou(new float[][] {row}).scoreFactor())
          .isCloseTo(maxIou, within(1e-6));
    }
  }

  @Test
  void returnsZeroIouForZeroOrNanProbabilities() {
    assertThat(MaskProbabilities.thresholdAtBestIou(new float[2][2]).scoreFactor()).isZero();
    assertThat(MaskProbabilities.thresholdAtBestIou(new float[][] {{Float.NaN}}).scoreFactor())
        .isZero();
  }

  /// @param subsetBits has a bit for each pixel of the mask
  private static double computeExpectedIou(float[] probabilities, int subsetBits) {
    double probabilitySum =
        IntStream.range(0, PIXEL_COUNT).mapToDouble(pixelIndex -> probabilities[pixelIndex]).sum();
    double intersection =
        IntStream.range(0, PIXEL_COUNT)
            .mapToDouble(pixelIndex -> probabilities[pixelIndex] * (subsetBits >> pixelIndex & 1))
            .sum();
    return intersection / (probabilitySum + Integer.bitCount(subsetBits) - intersection);
  }
}
