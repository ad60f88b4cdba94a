package org.lotuspick.runs;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import org.lotuspick.recipe.Recipe;

/// A run's inputs, environments and metrics, stored as `run.json` in its directory.
///
/// @param recipe resolved, with all hot swaps applied
/// @param initialWeightsPath the absolute path of the initial weights, or [#NO_WEIGHTS]
/// @param fingerprint identifies the images and labels of the dataset
/// @param partRevisions the revision of each traced part
/// @param environments each distinct environment that the run was started or resumed in
public record RunRecord(
    Recipe recipe,
    int seed,
    List<String> classes,
    @JsonProperty("weights") String initialWeightsPath,
    @JsonProperty("data") String datasetPath,
    String fingerprint,
    @JsonProperty("parts") Map<String, String> partRevisions,
    @JsonProperty("sittings") List<RunEnvironment> environments,
    @JsonProperty("plannedEpochs") int plannedEpochCount,
    List<EpochMetrics> epochs,
    List<SwapSummary> swaps) {
  /// Denotes randomly initialized weights.
  public static final String NO_WEIGHTS = "none";

  /// The host, device and precision of one start or resumption of the run.
  ///
  /// @param device `cpu`, `cuda` or `cuda:N`
  public record RunEnvironment(EnvironmentInfo machine, String device, String precision) {}

  /// A hot swap of the recipe during an epoch.
  public record SwapSummary(int epoch, List<String> settings) {}

  public boolean hasFinished() {
    return epochs.size() >= plannedEpochCount;
  }
}
