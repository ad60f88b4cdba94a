package org.lotuspick.recipe;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.lotuspick.api.part.Options;

/// A recipe's training hyperparameters that are not part of the graphs.
///
/// @param nominalBatchSize images whose gradients are accumulated per step; at least one batch
/// @param finalLearningRateFactor the last epoch's learning rate, as a fraction of `learningRate`
/// @param warmupBiasLearningRate the initial learning rate of biases; other parameters start at 0
/// @param memoryGb the limit for one micro-batch; a larger batch uses gradient accumulation. With
///   0, the limit is derived from the device's memory
/// @param validationInterval in epochs; the last epoch is always validated
/// @param usesPaperCells whether the mask loss reads the cells whose index lies in a box, as in the
///   papers, rather than all cells that the box overlaps
public record TrainingConfig(
    @JsonProperty("epochs") int epochCount,
    @JsonProperty("batch") int batchSize,
    @JsonProperty("nominalBatch") int nominalBatchSize,
    int seed,
    @JsonProperty("rate") double learningRate,
    @JsonProperty("finalRate") double finalLearningRateFactor,
    double momentum,
    double warmupEpochs,
    @JsonProperty("warmupBiasRate") double warmupBiasLearningRate,
    double memoryGb,
    @JsonProperty("validateEvery") int validationInterval,
    @JsonProperty("paperCells") boolean usesPaperCells) {
  public static TrainingConfig of(Options recipe, double learningRate) {
    Options trainOptions = recipe.get(RecipeSchema.TRAIN);
    return new TrainingConfig(
        trainOptions.get(RecipeSchema.EPOCH_COUNT),
        trainOptions.get(RecipeSchema.BATCH_SIZE),
        trainOptions.get(RecipeSchema.NOMINAL_BATCH_SIZE),
        trainOptions.get(RecipeSchema.SEED),
        learningRate,
        trainOptions.get(RecipeSchema.FINAL_LEARNING_RATE),
        recipe.get(RecipeSchema.OPTIMIZER).get(RecipeSchema.MOMENTUM),
        trainOptions.get(RecipeSchema.WARMUP_EPOCHS),
        trainOptions.get(RecipeSchema.WARMUP_BIAS_LEARNING_RATE),
        trainOptions.find(RecipeSchema.MEMORY_LIMIT).orElse(0.0),
        trainOptions.get(RecipeSchema.VALIDATION_INTERVAL),
        recipe.get(RecipeSchema.LOSS).get(RecipeSchema.MASK_CELLS).equals("paper"));
  }
}
