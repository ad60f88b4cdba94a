package org.lotuspick.report;

import java.util.Map;
import java.util.stream.Stream;

/// The values of a metric over the runs of a variant, at one `x` of a chart.
record SeriesPoint(String seriesName, Object x, SampleStatistics statistics) {
  /// The aesthetics of a point at the mean.
  Map<String, Object> toMean() {
    return toPoint(statistics.computeMean());
  }

  /// The aesthetics of a point for each run.
  Stream<Map<String, Object>> toRuns() {
    return statistics.values().stream().map(this::toPoint);
  }

  /// Spans one standard deviation below and above the mean.
  Map<String, Object> toErrorBar() {
    return toErrorBar(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);
  }

  /// The same, clamped to the range from `minY` to `maxY`.
  Map<String, Object> toErrorBar(double minY, double maxY) {
    double lowerBound =
        Math.max(minY, statistics.computeMean() - statistics.computeStandardDeviation());
    double upperBound =
        Math.min(maxY, statistics.computeMean() + statistics.computeStandardDeviation());
    return Map.of("x", x, "ymin", lowerBound, "ymax", upperBound, "color", seriesName);
  }

  private Map<String, Object> toPoint(double y) {
    return Map.of("x", x, "y", y, "color", seriesName);
  }
}
