package org.lotuspick.commands.research.internal;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.evaluation.EvaluationMetrics;
import org.lotuspick.evaluation.EvaluationMetrics.AggregateMetrics;
import org.lotuspick.evaluation.EvaluationMetrics.DetectionMetrics;
import org.lotuspick.evaluation.TrainingOverlap;
import org.lotuspick.localizationevaluation.StrategyMetrics;
import org.lotuspick.shell.Printable;
import org.lotuspick.shell.TextTable;

/// The result of the `eval` command. A section that was not evaluated is null, and omitted.
@JsonInclude(Include.NON_NULL)
public record EvaluationReport(
    @JsonUnwrapped @Nullable EvaluationMetrics metrics,
    @Nullable Map<String, StrategyMetrics> strategies,
    @Nullable TrainingOverlap trainingOverlap)
    implements Printable {
  @Override
  public String text() {
    StringJoiner text = new StringJoiner("\n\n");
    if (metrics != null) {
      text.add(metrics.images() + " images").add(formatTable("box", metrics.box()));
      if (metrics.mask() != null) {
        text.add(formatTable("mask", metrics.mask()));
      }
      if (metrics.miou() != null) {
        TextTable table =
            new TextTable("pixels", "IoU").addRow("all", formatMetric(metrics.miou()));
        metrics.pixelIou().forEach((name, iou) -> table.addRow("  " + name, formatMetric(iou)));
        text.add(table.toString());
      }
    }
    if (strategies != null) {
      text.add(new StrategyMetricsTable(strategies).formatTable());
    }
    if (trainingOverlap != null) {
      text.add(trainingOverlap.formatDescription());
    }
    return text.toString();
  }

  private static String formatTable(String iouType, AggregateMetrics aggregateMetrics) {
    TextTable table = new TextTable(iouType, "labels", "AP50", "AP", "P", "R", "F1");
    addRow(table, "all", aggregateMetrics);
    aggregateMetrics.classes().forEach((name, metrics) -> addRow(table, "  " + name, metrics));
    aggregateMetrics.scales().forEach((name, metrics) -> addRow(table, name, metrics));
    return table + "\nP, R and F1 at confidence " + formatMetric(aggregateMetrics.confidence());
  }

  private static void addRow(TextTable table, String name, DetectionMetrics metrics) {
    var values =
        Stream.of(
            metrics.map50(), metrics.map(), metrics.precision(), metrics.recall(), metrics.f1());
    var labels = Stream.of(name, String.valueOf(metrics.instances()));
    table.addRow(Stream.concat(labels, values.map(EvaluationReport::formatMetric)).toArray());
  }

  private static String formatMetric(double value) {
    return String.format(Locale.ROOT, "%.3f", value);
  }
}
