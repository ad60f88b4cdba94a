package org.lotuspick.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.lotuspick.evaluation.EvaluationMetrics;
import org.lotuspick.runs.EvaluationRecord;

/// The geometry from which IoU is computed for matching.
enum IouType {
  MASK("mask", "Mask"),
  BOX("box", "Box");

  /// The JSON key in the output of `eval`.
  final String key;

  final String title;

  IouType(String key, String title) {
    this.key = key;
    this.title = title;
  }

  /// Returns the per-run metrics by subset name. Empty for `MASK` if `variant` has no masks.
  Map<String, List<SubsetMetrics>> collectSubsetMetrics(
      ReportData.VariantResults variant, String testSet, MetricGrouping grouping) {
    Map<String, List<SubsetMetrics>> metricsBySubset = new LinkedHashMap<>();
    for (EvaluationRecord evaluation : variant.getEvaluations(testSet)) {
      groupMetrics(evaluation.errorAnalysis().metrics(), grouping)
          .forEach((name, metrics) ->
              metricsBySubset.computeIfAbsent(name, _ -> new ArrayList<>()).add(metrics));
    }
    return metricsBySubset;
  }

  /// Returns the per-run metrics of `variant` over all objects.
  List<SubsetMetrics> collectOverallMetrics(ReportData.VariantResults variant, String testSet) {
    return collectSubsetMetrics(variant, testSet, MetricGrouping.OVERALL)
        .getOrDefault(MetricGrouping.ALL_CLASSES, List.of());
  }

  private Map<String, SubsetMetrics> groupMetrics(
      EvaluationMetrics metrics, MetricGrouping grouping) {
    if (this == BOX) {
      return grouping.groupMetrics(metrics.box(), Map.of(), null);
    }
    return metrics.mask() == null
        ? Map.of()
        : grouping.groupMetrics(metrics.mask(), metrics.pixelIou(), metrics.miou());
  }
}
