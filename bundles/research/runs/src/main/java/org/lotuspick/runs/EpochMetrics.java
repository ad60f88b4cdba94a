package org.lotuspick.runs;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import org.lotuspick.evaluation.EvaluationMetrics;
import org.lotuspick.support.io.Csv;

/// The training and validation metrics of one epoch.
///
/// @param epoch 1-based
/// @param loss the sum of the loss components in `terms`, each averaged over the epoch's images
/// @param trainSeconds data loading and training steps, excluding validation
/// @param validation metrics by name; empty if this epoch was not validated
public record EpochMetrics(
    int epoch,
    double loss,
    Map<String, Double> terms,
    double rate,
    double trainSeconds,
    Map<String, Double> validation) {
  private static final String LOSS_SUFFIX = "_loss";

  /// The key of a loss component in `validation`.
  public static String toValidationLossKey(String lossName) {
    return "val_" + lossName + LOSS_SUFFIX;
  }

  /// The mean of the mAP metrics, which selects `best.lotus`.
  public OptionalDouble computeFitness() {
    return validation.entrySet().stream()
        .filter(metric -> metric.getKey().contains("map") && !metric.getKey().endsWith(LOSS_SUFFIX))
        .mapToDouble(Map.Entry::getValue)
        .average();
  }

  public static Map<String, Double> collectValidationMetrics(
      EvaluationMetrics evaluationMetrics, Map<String, Double> losses) {
    Map<String, Double> metrics = new LinkedHashMap<>();
    metrics.put("box_map50", evaluationMetrics.box().map50());
    metrics.put("box_map", evaluationMetrics.box().map());
    if (evaluationMetrics.mask() != null) {
      metrics.put("mask_map50", evaluationMetrics.mask().map50());
      metrics.put("mask_map", evaluationMetrics.mask().map());
    }
    losses.forEach((lossName, loss) -> metrics.put(toValidationLossKey(lossName), loss));
    return metrics;
  }

  /// The epoch whose model is `best.lotus`; empty before the first validation.
  public static Optional<EpochMetrics> findBest(List<EpochMetrics> epochs) {
    return epochs.reversed().stream()
        .filter(epoch -> epoch.computeFitness().isPresent())
        .max(Comparator.comparingDouble(epoch -> epoch.computeFitness().orElseThrow()));
  }

  /// Formats the metrics as one log line.
  public String formatSummary(int epochCount) {
    StringBuilder line =
        new StringBuilder(
            String.format(Locale.ROOT, "epoch %d/%d  loss %.4f", epoch, epochCount, loss));
    terms.forEach(
        (name, value) -> line.append(String.format(Locale.ROOT, "  %s %.4f", name, value)));
    validation.forEach((name, value) -> {
      if (!name.endsWith(LOSS_SUFFIX)) {
        line.append(String.format(Locale.ROOT, "  %s %.3f", name, value));
      }
    });
    return line.append(String.format(Locale.ROOT, "  %.1f s", trainSeconds)).toString();
  }

  /// Formats `epochs` as the content of `metrics.csv`.
  public static String formatCsv(List<EpochMetrics> epochs) {
    return Csv.formatTable(
        epochs.stream().map(EpochMetrics::toMetricsRow).toList(), Csv.Quoting.WHERE_NEEDED);
  }

  private Map<String, Number> toMetricsRow() {
    Map<String, Number> row = new LinkedHashMap<>();
    row.put("epoch", epoch);
    row.put("rate", (float) rate);
    row.put("train_seconds", (float) trainSeconds);
    row.put("loss", (float) loss);
    terms.forEach((name, value) -> row.put(name + "_loss", value.floatValue()));
    validation.forEach((name, value) -> row.put(name, value.floatValue()));
    return row;
  }
}
