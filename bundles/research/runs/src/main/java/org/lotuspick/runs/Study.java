package org.lotuspick.runs;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.evaluation.ModelCostMetrics;
import org.lotuspick.recipe.Recipe;

/// A fully resolved study, as stored in `study.json`. Paths are absolute.
///
/// @param testSets the splits to evaluate on; empty for all except the training split
/// @param distanceBinEdges in meters; empty to disable the distance metrics
/// @param variants the first is the baseline
public record Study(
    String title,
    @JsonProperty("data") String datasetPath,
    @JsonProperty("tests") List<String> testSets,
    @JsonProperty("distances") List<Double> distanceBinEdges,
    List<Integer> seeds,
    List<Variant> variants,
    @JsonProperty("rivals") List<ExternalBaseline> externalBaselines,
    Precision precision,
    Device device) {
  /// A model configuration to train.
  ///
  /// @param weights a file, or [RunRecord#NO_WEIGHTS]
  public record Variant(String name, Recipe recipe, String weights) {}

  /// The detections of another tool, for comparison.
  ///
  /// @param resultsFiles COCO results files or model files, one per run; `{test}` is a placeholder
  ///   for the test set
  /// @param weights the user's description of the initial weights
  public record ExternalBaseline(
      String name,
      @JsonProperty("results") List<String> resultsFiles,
      @Nullable String weights,
      @JsonProperty("footprint") ModelCostMetrics cost) {}

  /// Ordered by seed and then by variant, so that every variant has a result early.
  public List<Trial> listTrials() {
    return seeds.stream()
        .flatMap(seed -> variants.stream().map(variant -> new Trial(variant, seed)))
        .toList();
  }

  public Study withDevice(Device newDevice) {
    return new Study(
        title,
        datasetPath,
        testSets,
        distanceBinEdges,
        seeds,
        variants,
        externalBaselines,
        precision,
        newDevice);
  }

  public Study withTestSets(List<String> newTestSets) {
    return new Study(
        title,
        datasetPath,
        newTestSets,
        distanceBinEdges,
        seeds,
        variants,
        externalBaselines,
        precision,
        device);
  }
}
