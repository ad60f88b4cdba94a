package org.lotuspick.commands.research.internal;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.localizationevaluation.StrategyMetrics;
import org.lotuspick.shell.TextTable;

/// Formats one column per strategy.
record StrategyMetricsTable(Map<String, StrategyMetrics> strategies) {
  String formatTable() {
    Stream<String> headings = Stream.concat(Stream.of("strategy"), strategies.keySet().stream());
    TextTable table = new TextTable(headings.toArray(String[]::new));
    addRow(table, "ground truth pairs", StrategyMetrics::pairs);
    addRow(table, "  paired correctly", metrics -> formatPercent(metrics.paired()));
    addRow(table, "targets", StrategyMetrics::targets);
    addRow(table, "  false positives", StrategyMetrics::wrongTargets);
    addRow(table, "  grasp point on the stalk", metrics -> formatPercent(metrics.onStalk()));
    addRow(table, "  position inferred", StrategyMetrics::inferred);
    addRow(table, "ground truth pairs within 1 m", StrategyMetrics::nearPairs);
    addRow(table, "  with a measured position", metrics -> formatPercent(metrics.nearLocated()));
    addRow(table, "  median error (mm)", metrics -> formatMillimeters(metrics.nearMedianMm()));
    addRow(table, "measured positions", StrategyMetrics::positions);
    addRow(table, "  median error (mm)", metrics -> formatMillimeters(metrics.medianMm()));
    addRow(table, "  error over 30 mm", metrics -> formatPercent(metrics.farOff()));
    Set<String> distractorClasses = new LinkedHashSet<>();
    strategies.values().forEach(metrics -> distractorClasses.addAll(metrics.decoys().keySet()));
    for (String name : distractorClasses) {
      addRow(
          table, name + " visible", metrics -> requireNonNull(metrics.decoys().get(name)).seen());
      addRow(
          table,
          "  selected as a target",
          metrics -> requireNonNull(metrics.decoys().get(name)).targets());
    }
    return table.toString();
  }

  private void addRow(TextTable table, String name, Function<StrategyMetrics, Object> cellValue) {
    table.addRow(
        Stream.concat(Stream.of(name), strategies.values().stream().map(cellValue)).toArray());
  }

  private static String formatPercent(@Nullable Double fraction) {
    return fraction == null ? "-" : String.format(Locale.ROOT, "%.2f%%", 100 * fraction);
  }

  private static String formatMillimeters(@Nullable Double value) {
    return value == null ? "-" : String.format(Locale.ROOT, "%.1f", value);
  }
}
