package org.lotuspick.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import org.junit.jupiter.api.Test;

class SampleStatisticsTest {
  private static SampleStatistics createStatistics(Double... values) {
    return new SampleStatistics(List.of(values));
  }

  @Test
  void computesSampleStandardDeviation() {
    assertThat(createStatistics(0.5, 0.6, 0.7).computeStandardDeviation())
        .isCloseTo(0.1, within(1e-12));
  }

  /// Equal standard deviations of 0.01 over three runs give 4 degrees of freedom. The critical t
  /// value is 2.776, which corresponds to a mean difference of 0.02267.
  @Test
  void detectsSignificanceAtCriticalTValue() {
    SampleStatistics baseline = createStatistics(0.49, 0.50, 0.51);

    assertThat(createStatistics(0.5126, 0.5226, 0.5326).testSignificance(baseline))
        .isEqualTo(SampleStatistics.Significance.NOT_SIGNIFICANT);
    assertThat(createStatistics(0.5128, 0.5228, 0.5328).testSignificance(baseline))
        .isEqualTo(SampleStatistics.Significance.SIGNIFICANT);
    assertThat(baseline.testSignificance(createStatistics(0.5128, 0.5228, 0.5328)))
        .isEqualTo(SampleStatistics.Significance.SIGNIFICANT);
  }

  @Test
  void reportsUnknownSignificanceForSingleRun() {
    assertThat(createStatistics(0.9).testSignificance(createStatistics(0.1, 0.2)))
        .isEqualTo(SampleStatistics.Significance.UNKNOWN);
    assertThat(createStatistics(0.0, 0.0).testSignificance(createStatistics(0.0, 0.0)))
        .isEqualTo(SampleStatistics.Significance.NOT_SIGNIFICANT);
  }
}
