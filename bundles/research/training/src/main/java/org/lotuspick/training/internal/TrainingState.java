package org.lotuspick.training.internal;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.lotuspick.runs.EpochMetrics;

/// The progress of a training run.
///
/// @param epochs the metrics of the completed epochs
/// @param imageCount the number of images trained on in the current epoch
/// @param lossSums each loss component, summed over those images
/// @param elapsedSeconds the training time of those images
/// @param stepCount the number of optimizer steps since the run started
record TrainingState(
    List<EpochMetrics> epochs,
    @JsonProperty("images") int imageCount,
    @JsonProperty("sums") Map<String, Double> lossSums,
    @JsonProperty("seconds") double elapsedSeconds,
    @JsonProperty("updates") long stepCount,
    List<SwapRecord> swaps) {
  /// @param stepIndex the number of optimizer steps before the swap
  record SwapRecord(@JsonProperty("update") long stepIndex, int epoch, List<String> settings) {}

  static final TrainingState INITIAL = new TrainingState(List.of(), 0, Map.of(), 0, 0, List.of());

  TrainingState recordStep(
      int stepImageCount, Map<String, Double> stepLossSums, double stepSeconds) {
    Map<String, Double> mergedLossSums = new LinkedHashMap<>(lossSums);
    stepLossSums.forEach((name, sum) -> mergedLossSums.merge(name, sum, Double::sum));
    int newImageCount = imageCount + stepImageCount;
    return new TrainingState(
        epochs, newImageCount, mergedLossSums, elapsedSeconds + stepSeconds, stepCount + 1, swaps);
  }

  TrainingState recordEpoch(double learningRate, Map<String, Double> validationMetrics) {
    Map<String, Double> meanLosses = new LinkedHashMap<>(lossSums);
    meanLosses.replaceAll((_, sum) -> sum / imageCount);
    List<EpochMetrics> newEpochs = new ArrayList<>(epochs);
    int epoch = epochs.size() + 1;
    newEpochs.add(
        new EpochMetrics(
            epoch, computeMeanLoss(), meanLosses, learningRate, elapsedSeconds, validationMetrics));
    return new TrainingState(List.copyOf(newEpochs), 0, Map.of(), 0, stepCount, swaps);
  }

  TrainingState recordSwap(List<String> settings) {
    List<SwapRecord> newSwaps = new ArrayList<>(swaps);
    newSwaps.add(new SwapRecord(stepCount, epochs.size() + 1, settings));
    return new TrainingState(
        epochs, imageCount, lossSums, elapsedSeconds, stepCount, List.copyOf(newSwaps));
  }

  double computeMeanLoss() {
    return lossSums.values().stream().mapToDouble(sum -> sum / imageCount).sum();
  }

  /// Whether the latest epoch was validated and no earlier epoch has a higher fitness.
  boolean endsWithBestEpoch() {
    return EpochMetrics.findBest(epochs).equals(Optional.of(epochs.getLast()));
  }
}
