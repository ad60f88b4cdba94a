package org.lotuspick.report;

import static java.util.Objects.requireNonNull;
import static org.lotuspick.runs.FileNameSanitizer.sanitizeName;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.evaluation.ModelCostMetrics;
import org.lotuspick.report.ReportData.VariantResults;
import org.lotuspick.report.SubsetMetrics.Metric;

/// Renders the metric charts of one test set.
record MetricCharts(ReportData reportData, String testSet, IouType iouType) {
  private static final int MAX_LABEL_LENGTH = 24;

  /// Plots the AP50 of each run, with mean and standard deviation per variant; overall and by
  /// class.
  List<Chart> renderComparisons() {
    List<Chart> charts = new ArrayList<>();
    renderComparison(MetricGrouping.OVERALL, MetricGrouping.ALL_CLASSES).ifPresent(charts::add);
    if (selectClasses().size() > 1) {
      selectClasses()
          .forEach(name -> renderComparison(MetricGrouping.CLASS, name).ifPresent(charts::add));
    }
    return charts;
  }

  Optional<Chart> renderLatencyChart() {
    List<SeriesPoint> points = new ArrayList<>();
    String caption = "";
    for (VariantResults variant : getPlottedVariants()) {
      var latency = variant.aggregateCost(ModelCostMetrics::latencyMillis);
      if (latency.isPresent()) {
        SampleStatistics ap50 = aggregateOverall(Metric.AP50, variant).orElseThrow();
        points.add(new SeriesPoint(variant.name(), latency.get().computeMean(), ap50));
        caption =
            variant.isExternalBaseline()
                ? "External baseline latency is from the study file."
                : caption;
      }
    }
    List<String> namesWithLatency = points.stream().map(SeriesPoint::seriesName).toList();
    var errorBars = points.stream().map(SeriesPoint::toErrorBar).toList();
    String metricLabel = iouType.title + " mAP50 on " + formatTestSetLabel();
    return new PlotBuilder("Accuracy vs. latency")
        .setCaption(caption)
        .addLayer("linerange", errorBars, Map.of("size", 0.8, "show_legend", false))
        .addLayer("point", points.stream().map(SeriesPoint::toMean).toList(), Map.of("size", 4.5))
        .addColorScale(reportData.listPlottedNames(), namesWithLatency)
        .addScale(
            "x",
            "Latency per image (ms)",
            Map.of("limits", Arrays.asList(0.0, null), "expand", List.of(0.08, 0.0)))
        .addScale("y", metricLabel, Map.of("expand", List.of(0.15, 0.0)))
        .render(formatFileName("latency"));
  }

  /// Compares variants by accuracy and cost relative to the best, or the classes of one variant.
  Optional<Chart> renderRadarChart() {
    RadarChart radar = new RadarChart();
    if (!reportData.hasMultipleVariants()) {
      var metricsByClass = collectClassMetrics();
      for (Metric metric : Metric.values()) {
        Map<String, Double> means = new LinkedHashMap<>();
        for (String name : selectClasses()) {
          putMean(means, name, metric.aggregateRuns(requireNonNull(metricsByClass.get(name))));
        }
        radar.addAxis(metric.formatHeading(MetricGrouping.CLASS), means);
      }
      return radar
          .buildPlot(iouType.title + " metrics by class", selectClasses())
          .setCaption("From 0 at the center to 1 at the outer ring.")
          .render(formatFileName("radar"));
    }
    for (Metric metric :
        List.of(Metric.PRECISION, Metric.RECALL, Metric.AP50, Metric.AP, Metric.IOU)) {
      var means = computeVariantMeans(variant -> aggregateOverall(metric, variant));
      radar.addHigherIsBetterAxis(metric.formatHeading(MetricGrouping.OVERALL), "%.3f", means);
    }
    radar.addHigherIsBetterAxis("FPS", "%.1f", computeCostMeans(RunTables::computeFps));
    radar.addLowerIsBetterAxis("GFLOPs", "%.1f", computeCostMeans(ModelCostMetrics::gflops));
    radar.addLowerIsBetterAxis("File", "%.1f MB", computeCostMeans(ModelCostMetrics::fileSizeMb));
    return radar
        .buildPlot(iouType.title + " metrics and cost", reportData.listPlottedNames())
        .setCaption("Outward is better. The outer ring is the best value.")
        .render(formatFileName("radar"));
  }

  /// Returns one chart per class with a curve per variant; for one variant, one chart in total.
  List<Chart> renderPrCurves() {
    String title = iouType.title + " precision and recall";
    List<Chart> charts = new ArrayList<>();
    Map<String, List<Double>> curvesByClass = new LinkedHashMap<>();
    for (String name : selectClasses()) {
      if (reportData.hasMultipleVariants()) {
        Map<String, List<Double>> curves = new LinkedHashMap<>();
        getPlottedVariants()
            .forEach(variant -> curves.put(variant.name(), computeMeanCurve(variant, name)));
        PlotBuilder plot = buildPrPlot(title + ": " + name, reportData.listPlottedNames(), curves);
        plot.render(formatFileName("pr-" + sanitizeName(name))).ifPresent(charts::add);
      } else {
        curvesByClass.put(name, computeMeanCurve(getPlottedVariants().getFirst(), name));
      }
    }
    buildPrPlot(title, selectClasses(), curvesByClass)
        .render(formatFileName("pr"))
        .ifPresent(charts::add);
    return charts;
  }

  /// Returns the classes with the most labels, up to the palette size, in dataset order.
  List<String> selectClasses() {
    var metricsByClass = collectClassMetrics();
    List<String> topClasses =
        metricsByClass.entrySet().stream()
            .sorted(
                Comparator.comparingInt(entry -> -entry.getValue().getFirst().values().instances()))
            .limit(PlotBuilder.COLORS.size())
            .map(Map.Entry::getKey)
            .toList();
    return metricsByClass.keySet().stream().filter(topClasses::contains).toList();
  }

  private Optional<Chart> renderComparison(MetricGrouping grouping, String subsetName) {
    List<SeriesPoint> points = new ArrayList<>();
    for (VariantResults variant : getPlottedVariants()) {
      var metricsBySubset = iouType.collectSubsetMetrics(variant, testSet, grouping);
      Metric.AP50
          .aggregateRuns(metricsBySubset.getOrDefault(subsetName, List.of()))
          .ifPresent(ap50 -> points.add(new SeriesPoint(variant.name(), variant.name(), ap50)));
    }
    var runPoints = points.stream().flatMap(SeriesPoint::toRuns).toList();
    var errorBars =
        points.stream()
            .filter(point -> point.statistics().computeStandardDeviation() > 0)
            .map(SeriesPoint::toErrorBar)
            .toList();
    String metricLabel = iouType.title + " " + Metric.AP50.formatHeading(grouping);
    List<String> variantNames = getPlottedVariants().stream().map(VariantResults::name).toList();
    boolean isOverall = grouping == MetricGrouping.OVERALL;
    return new PlotBuilder(metricLabel + ": " + subsetName)
        .addLayer("errorbar", errorBars, Map.of("size", 0.8, "width", 0.25))
        .addLayer("point", runPoints, Map.of("size", 3, "shape", 21, "fill", "white"))
        .addLayer("point", points.stream().map(SeriesPoint::toMean).toList(), Map.of("size", 4.5))
        .addColorScale(reportData.listPlottedNames(), List.of())
        .addDiscreteAxis("x", "", variantNames.reversed(), MAX_LABEL_LENGTH)
        .addScale(
            "y", metricLabel + " on " + formatTestSetLabel(), Map.of("expand", List.of(0.1, 0.0)))
        .setProperty("coord", Map.of("name", "flip", "flip", true))
        .setCaption("Mean and standard deviation. Each circle is a run.")
        .render(formatFileName(isOverall ? "map50" : "ap50-" + sanitizeName(subsetName)));
  }

  private static PlotBuilder buildPrPlot(
      String title, List<String> seriesNames, Map<String, List<Double>> curvesByName) {
    List<Map<String, Object>> points = new ArrayList<>();
    curvesByName.values().removeIf(List::isEmpty);
    curvesByName.forEach((name, precisions) -> {
      for (int i = 0; i < precisions.size(); i++) {
        double recall = (double) i / (precisions.size() - 1);
        points.add(Map.of("x", recall, "y", precisions.get(i), "color", name));
      }
    });
    return new PlotBuilder(title)
        .addLayer("line", points, Map.of("size", 0.8))
        .addColorScale(seriesNames, List.copyOf(curvesByName.keySet()))
        .addUnitAxis("x", "Recall")
        .addUnitAxis("y", "Precision at IoU 0.5");
  }

  /// Averages over the runs of `variant`; empty if it has no curve for `className`.
  private List<Double> computeMeanCurve(VariantResults variant, String className) {
    List<List<Double>> runCurves =
        variant.getEvaluations(testSet).stream()
            .map(evaluation ->
                evaluation.errorAnalysis().curves().getOrDefault(iouType.key, Map.of()))
            .flatMap(curves -> Stream.ofNullable(curves.get(className)))
            .toList();
    return IntStream.range(0, runCurves.isEmpty() ? 0 : runCurves.getFirst().size())
        .mapToObj(i ->
            runCurves.stream().collect(Collectors.averagingDouble(runCurve -> runCurve.get(i))))
        .toList();
  }

  private Map<String, Double> computeCostMeans(
      Function<ModelCostMetrics, @Nullable Double> metric) {
    return computeVariantMeans(variant -> variant.aggregateCost(metric));
  }

  private Map<String, Double> computeVariantMeans(
      Function<VariantResults, Optional<SampleStatistics>> aggregator) {
    Map<String, Double> means = new LinkedHashMap<>();
    getPlottedVariants()
        .forEach(variant -> putMean(means, variant.name(), aggregator.apply(variant)));
    return means;
  }

  private static void putMean(
      Map<String, Double> means, String name, Optional<SampleStatistics> values) {
    values.ifPresent(statistics -> means.put(name, statistics.computeMean()));
  }

  private Optional<SampleStatistics> aggregateOverall(Metric metric, VariantResults variant) {
    return metric.aggregateRuns(iouType.collectOverallMetrics(variant, testSet));
  }

  /// Those of the first plotted variant.
  private Map<String, List<SubsetMetrics>> collectClassMetrics() {
    List<VariantResults> variants = getPlottedVariants();
    return variants.isEmpty()
        ? Map.of()
        : iouType.collectSubsetMetrics(variants.getFirst(), testSet, MetricGrouping.CLASS);
  }

  private List<VariantResults> getPlottedVariants() {
    return reportData.selectPlottedVariants().stream()
        .filter(variant -> !iouType.collectOverallMetrics(variant, testSet).isEmpty())
        .toList();
  }

  private String formatTestSetLabel() {
    return PlotBuilder.truncateLabel(testSet, MAX_LABEL_LENGTH);
  }

  private String formatFileName(String chartName) {
    return sanitizeName(testSet) + "-" + iouType.key + "-" + chartName;
  }
}
