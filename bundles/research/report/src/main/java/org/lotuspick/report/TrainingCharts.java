package org.lotuspick.report;

import static java.util.Objects.requireNonNull;
import static org.lotuspick.runs.FileNameSanitizer.sanitizeName;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.report.ReportData.VariantResults;
import org.lotuspick.runs.EpochMetrics;
import org.lotuspick.runs.RunRecord;

/// Renders losses and validation metrics by epoch. In a study, series are averaged over the seeds.
record TrainingCharts(ReportData reportData) {
  private static final int MAX_EXPLICIT_TICKS = 8;

  /// One data series of a chart.
  private record Series(String name, boolean isDashed, SortedMap<Integer, Double> valuesByEpoch) {}

  List<Chart> renderCharts() {
    var epochs = streamPlottedRuns().flatMap(run -> run.epochs().stream());
    var lossNames = epochs.flatMap(epoch -> epoch.terms().keySet().stream()).distinct();
    var metricCharts = Stream.of(IouType.values()).map(this::renderMetricChart);
    return Stream.concat(lossNames.map(this::renderLossChart), metricCharts)
        .flatMap(Optional::stream)
        .toList();
  }

  private Stream<RunRecord> streamPlottedRuns() {
    return reportData.selectPlottedVariants().stream()
        .flatMap(variant -> variant.getRunRecords().stream());
  }

  private Optional<Chart> renderLossChart(String lossComponent) {
    List<Series> seriesList = new ArrayList<>();
    String validationKey = EpochMetrics.toValidationLossKey(lossComponent);
    boolean hasMultipleVariants = reportData.hasMultipleVariants();
    for (VariantResults variant : reportData.selectPlottedVariants()) {
      String trainingName = hasMultipleVariants ? variant.name() : "training";
      String validationName = hasMultipleVariants ? variant.name() : "validation";
      var trainingLoss = computeEpochMeans(variant, epoch -> epoch.terms().get(lossComponent));
      var validationLoss =
          computeEpochMeans(variant, epoch -> epoch.validation().get(validationKey));
      seriesList.add(new Series(trainingName, false, trainingLoss));
      seriesList.add(new Series(validationName, hasMultipleVariants, validationLoss));
    }
    String title =
        lossComponent.substring(0, 1).toUpperCase(Locale.ROOT) + lossComponent.substring(1);
    PlotBuilder plot = buildPlot(title + " loss", seriesList).addScale("y", "Loss", Map.of());
    return (hasMultipleVariants ? plot.setCaption("Solid: training. Dashed: validation.") : plot)
        .render("loss-" + sanitizeName(lossComponent));
  }

  private Optional<Chart> renderMetricChart(IouType iouType) {
    List<Series> seriesList = new ArrayList<>();
    boolean hasMultipleVariants = reportData.hasMultipleVariants();
    for (VariantResults variant : reportData.selectPlottedVariants()) {
      for (String metricName : hasMultipleVariants ? List.of("mAP50") : List.of("mAP50", "mAP")) {
        String key = iouType.key + "_" + metricName.toLowerCase(Locale.ROOT);
        var means = computeEpochMeans(variant, epoch -> epoch.validation().get(key));
        seriesList.add(new Series(hasMultipleVariants ? variant.name() : metricName, false, means));
      }
    }
    return buildPlot(iouType.title + " validation metrics", seriesList)
        .addScale("y", reportData.hasMultipleVariants() ? "mAP50" : "Metric", Map.of())
        .render("epochs-" + iouType.key);
  }

  private PlotBuilder buildPlot(String title, List<Series> seriesList) {
    List<Series> nonEmptySeries =
        seriesList.stream().filter(series -> !series.valuesByEpoch.isEmpty()).toList();
    PlotBuilder plot = new PlotBuilder(title);
    for (Series series : nonEmptySeries) {
      List<Map<String, Object>> points = new ArrayList<>();
      series.valuesByEpoch.forEach(
          (epoch, value) -> points.add(Map.of("x", epoch, "y", value, "color", series.name)));

      plot.addLayer(
          points.size() == 1 ? "point" : "line",
          points,
          series.isDashed
              ? Map.of("size", 0.7, "linetype", "dashed", "shape", 1, "show_legend", false)
              : Map.of("size", points.size() == 1 ? 3 : 0.8));
    }
    var values = seriesList.stream().flatMap(series -> series.valuesByEpoch.values().stream());
    values.max(Double::compare).ifPresent(maxY -> addSwapMarkers(plot, maxY));
    var epochs = seriesList.stream().flatMap(series -> series.valuesByEpoch.keySet().stream());
    List<Double> breaks = epochs.distinct().sorted().map(Integer::doubleValue).toList();
    // Without explicit breaks, the axis of a short run would have fractional epoch ticks.
    boolean isShortRun = breaks.size() <= MAX_EXPLICIT_TICKS;
    var epochScale = isShortRun ? Map.of("format", "d", "breaks", breaks) : Map.of("format", "d");
    return plot.addColorScale(listNames(seriesList), listNames(nonEmptySeries))
        .addScale("x", "Epoch", epochScale);
  }

  private static List<String> listNames(List<Series> seriesList) {
    return seriesList.stream().map(Series::name).distinct().toList();
  }

  private void addSwapMarkers(PlotBuilder plot, double maxY) {
    // A swap during an epoch is drawn between the points of that epoch and the previous one.
    var swaps = streamPlottedRuns().flatMap(run -> run.swaps().stream());
    List<Double> positions = swaps.map(swap -> swap.epoch() - 0.5).distinct().toList();
    var lines = positions.stream().map(x -> Map.<String, Object>of("xintercept", x));
    var labels =
        positions.stream().map(x -> Map.<String, Object>of("x", x, "y", maxY, "label", "swap"));
    plot.addLayer(
        "vline", lines.toList(), Map.of("color", "#888888", "linetype", "dotted", "size", 0.7));
    plot.addLayer(
        "text", labels.toList(), Map.of("color", "#666666", "size", 5.5, "hjust", 0, "vjust", 1));
  }

  /// Averages `metric` for each epoch over the runs that have reached it.
  private static SortedMap<Integer, Double> computeEpochMeans(
      VariantResults variant, Function<EpochMetrics, @Nullable Double> metric) {
    return variant.getRunRecords().stream()
        .flatMap(run -> run.epochs().stream())
        .filter(epoch -> metric.apply(epoch) != null)
        .collect(
            Collectors.groupingBy(
                EpochMetrics::epoch,
                TreeMap::new,
                Collectors.averagingDouble(epoch -> requireNonNull(metric.apply(epoch)))));
  }
}
