package org.lotuspick.report;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.evaluation.EvaluationMetrics.DetectionMetrics;

/// The metrics of one run over all objects, one class or one size bin.
///
/// @param iou the pixel IoU; null for boxes and size bins
record SubsetMetrics(DetectionMetrics values, @Nullable Double iou) {

  /// A metric of a subset, with its per-class name.
  enum Metric {
    PRECISION("P"),
    RECALL("R"),
    F1("F1"),
    AP50("AP50"),
    AP("AP"),
    IOU("IoU");

    private final String name;

    Metric(String name) {
      this.name = name;
    }

    /// Prefixes `m` to metrics that are averaged over classes, as in the papers.
    String formatHeading(MetricGrouping grouping) {
      return grouping != MetricGrouping.CLASS && compareTo(AP50) >= 0 ? "m" + name : name;
    }

    Optional<SampleStatistics> aggregateRuns(List<SubsetMetrics> runMetrics) {
      return SampleStatistics.of(
          runMetrics.stream().flatMap(metrics -> Stream.ofNullable(getValue(metrics))));
    }

    private @Nullable Double getValue(SubsetMetrics metrics) {
      return switch (this) {
        case PRECISION -> metrics.values.precision();
        case RECALL -> metrics.values.recall();
        case F1 -> metrics.values.f1();
        case AP50 -> metrics.values.map50();
        case AP -> metrics.values.map();
        case IOU -> metrics.iou;
      };
    }
  }
}
