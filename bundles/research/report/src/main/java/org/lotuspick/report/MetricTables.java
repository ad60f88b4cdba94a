package org.lotuspick.report;

import static org.lotuspick.runs.FileNameSanitizer.sanitizeName;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.lotuspick.report.ReportData.VariantResults;
import org.lotuspick.report.SubsetMetrics.Metric;

/// Builds the metric tables of one test set, in the layout of the papers.
record MetricTables(ReportData reportData, String testSet) {

  ReportTable buildTable(IouType iouType, MetricGrouping grouping) {
    Map<String, List<Map<String, TableCell>>> rowsBySubset = new LinkedHashMap<>();
    VariantResults baseline = reportData.variants().getFirst();
    var baselineMetrics = iouType.collectSubsetMetrics(baseline, testSet, grouping);
    for (VariantResults variant : reportData.getEvaluatedVariants(testSet)) {
      var metricsBySubset = iouType.collectSubsetMetrics(variant, testSet, grouping);
      metricsBySubset.forEach((subsetName, runMetrics) -> {
        Map<String, TableCell> cells = createCells(variant, grouping, subsetName, runMetrics);
        if (!variant.name().equals(baseline.name())) {
          addBaselineComparison(
              runMetrics, baselineMetrics.getOrDefault(subsetName, List.of()), grouping, cells);
        }
        rowsBySubset.computeIfAbsent(subsetName, _ -> new ArrayList<>()).add(cells);
      });
    }
    String groupingSuffix =
        grouping == MetricGrouping.OVERALL ? "" : " by " + grouping.name().toLowerCase(Locale.ROOT);
    return new ReportTable(
        sanitizeName(testSet) + "-" + iouType.key + groupingSuffix.replace(' ', '-'),
        "%s metrics%s on %s".formatted(iouType.title, groupingSuffix, testSet),
        rowsBySubset.values().stream().flatMap(List::stream).toList());
  }

  private Map<String, TableCell> createCells(
      VariantResults variant,
      MetricGrouping grouping,
      String subsetName,
      List<SubsetMetrics> runMetrics) {
    Map<String, TableCell> cells = new LinkedHashMap<>();
    if (grouping == MetricGrouping.OVERALL) {
      cells.put("Model", TableCell.of(variant.name()));
      cells.put("Starting weights", TableCell.of(variant.weights()));
      cells.put("Runs", TableCell.ofCount(runMetrics.size()));
    } else {
      cells.put(grouping == MetricGrouping.CLASS ? "Class" : "Scale", TableCell.of(subsetName));
      cells.put("Model", TableCell.of(reportData.hasMultipleVariants() ? variant.name() : ""));
      cells.put("Labels", TableCell.ofCount(runMetrics.getFirst().values().instances()));
    }
    for (Metric metric : Metric.values()) {
      cells.put(
          metric.formatHeading(grouping), TableCell.ofMetric(metric.aggregateRuns(runMetrics)));
    }
    return cells;
  }

  private static void addBaselineComparison(
      List<SubsetMetrics> runMetrics,
      List<SubsetMetrics> baselineMetrics,
      MetricGrouping grouping,
      Map<String, TableCell> cells) {
    SampleStatistics variantAp50 = Metric.AP50.aggregateRuns(runMetrics).orElseThrow();
    SampleStatistics baseline = Metric.AP50.aggregateRuns(baselineMetrics).orElse(null);
    if (baseline != null) {
      double ap50Delta = variantAp50.computeMean() - baseline.computeMean();
      cells.put(Metric.AP50.formatHeading(grouping) + " gain", TableCell.of(ap50Delta, "%+.3f"));
      cells.put("Gain is", TableCell.of(variantAp50.testSignificance(baseline).label));
    }
  }
}
