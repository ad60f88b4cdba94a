package org.lotuspick.report;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.evaluation.ErrorAnalysis;
import org.lotuspick.evaluation.ModelCostMetrics;
import org.lotuspick.runs.EnvironmentInfo;
import org.lotuspick.runs.EvaluationRecord;
import org.lotuspick.runs.RunRecord;

/// The data of a report. A run or an evaluation is treated as a study with one variant.
///
/// @param variants the first is the baseline
/// @param notices messages about unfinished, failed or missing results
/// @param benchmarkEnvironment the environment in which the latencies of a study were measured
record ReportData(
    String title,
    String datasetPath,
    List<String> testSets,
    List<VariantResults> variants,
    List<String> notices,
    @Nullable EnvironmentInfo benchmarkEnvironment) {
  /// Limited by the size of the color palette.
  private static final int MAX_PLOTTED_VARIANTS = PlotBuilder.COLORS.size();

  /// The results of a trained variant or an external baseline.
  record VariantResults(
      String name, boolean isExternalBaseline, String weights, List<RunResults> runs) {
    /// Returns one record for each run that was evaluated on `testSet`.
    List<EvaluationRecord> getEvaluations(String testSet) {
      return runs.stream().flatMap(run -> Stream.ofNullable(run.evaluations.get(testSet))).toList();
    }

    /// The analysis of the first run that was evaluated on `testSet`.
    ErrorAnalysis getFirstAnalysis(String testSet) {
      return getEvaluations(testSet).getFirst().errorAnalysis();
    }

    List<RunRecord> getRunRecords() {
      return runs.stream().flatMap(run -> Stream.ofNullable(run.record)).toList();
    }

    /// Aggregates a cost `metric` over the runs for which it is not null.
    Optional<SampleStatistics> aggregateCost(Function<ModelCostMetrics, @Nullable Double> metric) {
      return SampleStatistics.of(
          runs.stream().flatMap(run -> Stream.ofNullable(metric.apply(run.cost))));
    }
  }

  /// @param record null for a model that was trained elsewhere
  record RunResults(
      @Nullable RunRecord record,
      Map<String, EvaluationRecord> evaluations,
      ModelCostMetrics cost) {}

  boolean hasMultipleVariants() {
    return variants.size() > 1;
  }

  /// Returns the variants that were evaluated on `testSet`.
  List<VariantResults> getEvaluatedVariants(String testSet) {
    return variants.stream().filter(variant -> !variant.getEvaluations(testSet).isEmpty()).toList();
  }

  /// Returns the variants for charts and galleries; over the limit, the baseline and the best.
  List<VariantResults> selectPlottedVariants() {
    if (variants.size() <= MAX_PLOTTED_VARIANTS) {
      return variants;
    }
    Set<String> bestNames =
        variants.stream()
            .skip(1)
            .sorted(Comparator.comparingDouble(this::computeMeanMap50).reversed())
            .limit(MAX_PLOTTED_VARIANTS - 1)
            .map(VariantResults::name)
            .collect(Collectors.toSet());
    return variants.stream()
        .filter(variant -> variant.equals(variants.getFirst()) || bestNames.contains(variant.name))
        .toList();
  }

  List<String> listPlottedNames() {
    return selectPlottedVariants().stream().map(VariantResults::name).toList();
  }

  /// Returns the IoU types for which any variant has metrics, masks first.
  List<IouType> getIouTypes(String testSet) {
    return Stream.of(IouType.values())
        .filter(iouType ->
            variants.stream()
                .anyMatch(variant -> !iouType.collectOverallMetrics(variant, testSet).isEmpty()))
        .toList();
  }

  private double computeMeanMap50(VariantResults variant) {
    return testSets.stream()
        .flatMap(testSet -> variant.getEvaluations(testSet).stream())
        .map(evaluation -> evaluation.errorAnalysis().metrics())
        .mapToDouble(metrics -> Objects.requireNonNullElse(metrics.mask(), metrics.box()).map50())
        .average()
        .orElse(0);
  }
}
