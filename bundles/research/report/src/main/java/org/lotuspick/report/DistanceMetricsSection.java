package org.lotuspick.report;

import static org.lotuspick.runs.FileNameSanitizer.sanitizeName;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.lotuspick.evaluation.DistanceBin;
import org.lotuspick.report.ReportData.VariantResults;

/// Precision and recall by camera distance, on one test set.
record DistanceMetricsSection(ReportData reportData, String testSet) {
  private record BinKey(String className, double minDistance, double maxDistance) {}

  ReportTable buildTable() {
    List<Map<String, TableCell>> rows = new ArrayList<>();
    for (BinKey binKey : listBinKeys()) {
      for (VariantResults variant : reportData.variants()) {
        List<DistanceBin> runBins = findBins(variant, binKey);
        if (!runBins.isEmpty()) {
          Map<String, TableCell> cells = new LinkedHashMap<>();
          cells.put("Class", TableCell.of(binKey.className));
          cells.put("From (m)", TableCell.of(binKey.minDistance, "%.2f"));
          cells.put("To (m)", TableCell.of(binKey.maxDistance, "%.2f"));
          cells.put("Model", TableCell.of(variant.name()));
          int labelCount = runBins.getFirst().truePositives() + runBins.getFirst().falseNegatives();
          var precision = computePrecisionOrRecall(runBins, DistanceBin::falsePositives);
          var recall = computePrecisionOrRecall(runBins, DistanceBin::falseNegatives);
          cells.put("Labels", TableCell.ofCount(labelCount));
          cells.put("P", TableCell.ofMetric(precision));
          cells.put("R", TableCell.ofMetric(recall));
          rows.add(cells);
        }
      }
    }
    return new ReportTable(
        sanitizeName(testSet) + "-by-distance", "Metrics by distance on " + testSet, rows);
  }

  List<Chart> renderCharts(List<String> classes) {
    List<Chart> charts = new ArrayList<>();
    for (String className : classes) {
      renderChart(className, "Recall", DistanceBin::falseNegatives).ifPresent(charts::add);
      renderChart(className, "Precision", DistanceBin::falsePositives).ifPresent(charts::add);
    }
    return charts;
  }

  private Optional<Chart> renderChart(
      String className, String metricName, ToIntFunction<DistanceBin> errorCount) {
    List<SeriesPoint> points = new ArrayList<>();
    List<BinKey> binKeys =
        listBinKeys().stream().filter(key -> key.className.equals(className)).toList();
    for (VariantResults variant : reportData.selectPlottedVariants()) {
      for (BinKey binKey : binKeys) {
        double centerMeters = (binKey.minDistance + binKey.maxDistance) / 2;
        computePrecisionOrRecall(findBins(variant, binKey), errorCount)
            .ifPresent(values -> points.add(new SeriesPoint(variant.name(), centerMeters, values)));
      }
    }
    var meanPoints = points.stream().map(SeriesPoint::toMean).toList();
    var errorBars = points.stream().map(point -> point.toErrorBar(0, 1)).toList();
    List<String> legendNames = points.stream().map(SeriesPoint::seriesName).distinct().toList();
    String fileName = sanitizeName(testSet) + "-distance-" + metricName.toLowerCase(Locale.ROOT);
    return new PlotBuilder("%s vs. distance: %s".formatted(metricName, className))
        .addLayer("linerange", errorBars, Map.of("size", 0.6, "show_legend", false))
        .addLayer("line", meanPoints, Map.of("size", 0.8))
        .addLayer("point", meanPoints, Map.of("size", 3))
        .addColorScale(reportData.listPlottedNames(), legendNames)
        .addScale("x", "Camera distance (m)", Map.of())
        .addUnitAxis("y", metricName)
        .render(fileName + "-" + sanitizeName(className));
  }

  private List<BinKey> listBinKeys() {
    return reportData.variants().stream()
        .flatMap(this::streamBins)
        .map(DistanceMetricsSection::createBinKey)
        .distinct()
        .sorted(Comparator.comparing(BinKey::className).thenComparingDouble(BinKey::minDistance))
        .toList();
  }

  private Stream<DistanceBin> streamBins(VariantResults variant) {
    return variant.getEvaluations(testSet).stream()
        .flatMap(evaluation -> evaluation.distanceBins().stream());
  }

  private List<DistanceBin> findBins(VariantResults variant, BinKey binKey) {
    return streamBins(variant).filter(bin -> createBinKey(bin).equals(binKey)).toList();
  }

  private static BinKey createBinKey(DistanceBin bin) {
    return new BinKey(bin.className(), bin.minDistance(), bin.maxDistance());
  }

  /// Returns TP / (TP + `errorCount`) over the runs whose denominator is positive.
  private static Optional<SampleStatistics> computePrecisionOrRecall(
      List<DistanceBin> runBins, ToIntFunction<DistanceBin> errorCount) {
    return SampleStatistics.of(
        runBins.stream()
            .filter(bin -> bin.truePositives() + errorCount.applyAsInt(bin) > 0)
            .map(bin ->
                (double) bin.truePositives() / (bin.truePositives() + errorCount.applyAsInt(bin))));
  }
}
