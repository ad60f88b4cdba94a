package org.lotuspick.report;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;
import org.apache.commons.math3.stat.inference.TTest;

/// The values of one metric over the runs of a variant; `values` is not empty.
record SampleStatistics(List<Double> values) {
  private static final double SIGNIFICANCE_LEVEL = 0.05;

  /// The statistical significance of the difference between two variants.
  enum Significance {
    NOT_SIGNIFICANT("within noise"),
    SIGNIFICANT("beyond noise"),
    UNKNOWN("noise unknown");

    final String label;

    Significance(String label) {
      this.label = label;
    }
  }

  static Optional<SampleStatistics> of(Stream<Double> values) {
    return Optional.of(values.toList()).filter(list -> !list.isEmpty()).map(SampleStatistics::new);
  }

  double computeMean() {
    return StatUtils.mean(toArray());
  }

  /// Returns the sample standard deviation; 0 for one value.
  double computeStandardDeviation() {
    return Math.sqrt(StatUtils.variance(toArray()));
  }

  /// Applies Welch's two-sided t-test, which requires at least two values in each sample.
  Significance testSignificance(SampleStatistics other) {
    if (values.size() < 2 || other.values.size() < 2) {
      return Significance.UNKNOWN;
    }
    boolean isSignificant =
        (computeStandardDeviation() == 0 && other.computeStandardDeviation() == 0)
            ? computeMean() != other.computeMean()
            : new TTest().tTest(toArray(), other.toArray(), SIGNIFICANCE_LEVEL);
    return isSignificant ? Significance.SIGNIFICANT : Significance.NOT_SIGNIFICANT;
  }

  private double[] toArray() {
    return values.stream().mapToDouble(Double::doubleValue).toArray();
  }
}
