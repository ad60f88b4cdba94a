package org.lotuspick.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.lotuspick.evaluation.ModelCostMetrics;
import org.lotuspick.report.ReportData.VariantResults;
import org.lotuspick.runs.EnvironmentInfo;
import org.lotuspick.runs.EpochMetrics;
import org.lotuspick.runs.RunRecord;

/// Builds the tables of per-variant model cost and per-run metadata.
record RunTables(ReportData reportData) {
  ReportTable buildCostTable() {
    List<Map<String, TableCell>> rows = new ArrayList<>();
    for (VariantResults variant : reportData.variants()) {
      var parameterCount = variant.aggregateCost(ModelCostMetrics::parameterCount);
      var fileSize = variant.aggregateCost(ModelCostMetrics::fileSizeMb);
      var latency = variant.aggregateCost(ModelCostMetrics::latencyMillis);
      Map<String, TableCell> cells = new LinkedHashMap<>();
      cells.put("Model", TableCell.of(variant.name()));
      cells.put("Parameters", TableCell.ofMean(parameterCount, "%,.0f"));
      cells.put(
          "GFLOPs", TableCell.ofMean(variant.aggregateCost(ModelCostMetrics::gflops), "%.1f"));
      cells.put("File (MB)", TableCell.ofMean(fileSize, "%.1f"));
      cells.put("Latency (ms)", TableCell.of(latency, "%.1f"));
      cells.put("FPS", TableCell.of(variant.aggregateCost(RunTables::computeFps), "%.1f"));
      if (!cells.values().stream().skip(1).allMatch(TableCell.EMPTY::equals)) {
        rows.add(cells);
      }
    }
    return new ReportTable("cost", "Size and speed", rows);
  }

  ReportTable buildRunTable() {
    List<Map<String, TableCell>> rows = new ArrayList<>();
    for (VariantResults variant : reportData.variants()) {
      for (RunRecord run : variant.getRunRecords()) {
        Map<String, TableCell> cells = new LinkedHashMap<>();
        cells.put("Model", TableCell.of(variant.name()));
        cells.put("Seed", TableCell.ofCount(run.seed()));
        cells.put("Epochs", TableCell.ofCount(run.epochs().size()));
        EpochMetrics bestEpoch = EpochMetrics.findBest(run.epochs()).orElse(null);
        cells.put(
            "Best epoch",
            bestEpoch == null ? TableCell.EMPTY : TableCell.ofCount(bestEpoch.epoch()));
        double seconds = run.epochs().stream().mapToDouble(EpochMetrics::trainSeconds).sum();
        cells.put("Training (min)", TableCell.of(seconds / 60, "%.1f"));
        cells.put("Starting weights", TableCell.of(variant.weights()));
        cells.put("Data fingerprint", TableCell.of(run.fingerprint()));
        var environments = run.environments().stream().map(RunTables::describeRunEnvironment);
        cells.put(
            "Processor", TableCell.of(String.join("; then ", environments.distinct().toList())));
        rows.add(cells);
      }
    }
    return new ReportTable("runs", "Runs", rows);
  }

  static @Nullable Double computeFps(ModelCostMetrics cost) {
    return cost.latencyMillis() == null ? null : 1000 / cost.latencyMillis();
  }

  static String describeEnvironment(EnvironmentInfo environment) {
    int threadCount = environment.threadCount();
    return environment.cpuName() + ", " + threadCount + (threadCount == 1 ? " thread" : " threads");
  }

  private static String describeRunEnvironment(RunRecord.RunEnvironment runEnvironment) {
    String machine = describeEnvironment(runEnvironment.machine());
    return String.join(", ", machine, runEnvironment.device(), runEnvironment.precision());
  }
}
