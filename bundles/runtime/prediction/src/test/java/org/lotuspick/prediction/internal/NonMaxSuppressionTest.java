package org.lotuspick.prediction.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.prediction.DetectorSettings;

class NonMaxSuppressionTest {
  private static final HostTensor BOXES =
      new HostTensor(List.of(3, 4), new float[] {10, 10, 10, 10, 11, 10, 10, 10, 40, 40, 10, 10});
  private static final HostTensor SCORES =
      new HostTensor(List.of(3, 2), new float[] {0.8f, 0.3f, 0.9f, 0.1f, 0.2f, 0.5f});

  @Test
  void keepsHighestScoringOfOverlappingBoxes() {
    assertThat(
            NonMaxSuppression.selectDetections(BOXES, SCORES, DetectorSettings.PREDICTION_DEFAULTS))
        .extracting(Candidate::score)
        .containsExactly(0.9f, 0.5f);
  }

  @Test
  void keepsAllClassesOfBoxForEvaluation() {
    assertThat(
            NonMaxSuppression.selectDetections(BOXES, SCORES, DetectorSettings.EVALUATION_DEFAULTS))
        .extracting(Candidate::score)
        .containsExactly(0.9f, 0.5f, 0.3f, 0.2f);
  }
}
