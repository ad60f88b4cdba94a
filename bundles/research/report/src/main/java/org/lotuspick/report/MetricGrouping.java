package org.lotuspick.report;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.lotuspick.evaluation.EvaluationMetrics;

/// The groupings of a test set's objects in the report tables.
enum MetricGrouping {
  OVERALL,
  CLASS,
  SCALE;

  /// The name of the only subset of [#OVERALL].
  static final String ALL_CLASSES = "all classes";

  /// @param pixelIou by class; empty for boxes
  Map<String, SubsetMetrics> groupMetrics(
      EvaluationMetrics.AggregateMetrics aggregateMetrics,
      Map<String, Double> pixelIou,
      @Nullable Double miou) {
    Map<String, SubsetMetrics> subsets = new LinkedHashMap<>();
    switch (this) {
      case OVERALL -> subsets.put(ALL_CLASSES, new SubsetMetrics(aggregateMetrics, miou));
      case CLASS ->
          aggregateMetrics
              .classes()
              .forEach((name, metrics) ->
                  subsets.put(name, new SubsetMetrics(metrics, pixelIou.get(name))));
      case SCALE ->
          aggregateMetrics
              .scales()
              .forEach((name, bin) -> subsets.put(name, new SubsetMetrics(bin, null)));
    }
    return subsets;
  }
}
