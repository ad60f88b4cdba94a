package org.lotuspick.training.internal;

import java.util.Map;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.recipe.OptimizerIoNames;
import org.lotuspick.recipe.TrainingConfig;

/// The learning rates, momentum and EMA decay of each optimizer step.
///
/// @param epochImageCount the size of the training set
record LearningRateSchedule(TrainingConfig config, double emaDecay, int epochImageCount) {
  private static final int MIN_WARMUP_BATCH_COUNT = 100;
  private static final double WARMUP_MOMENTUM = 0.8;

  /// The number of images in one optimizer step.
  int getEffectiveBatchSize() {
    return config.batchSize()
        * Math.max(1, Math.round((float) config.nominalBatchSize() / config.batchSize()));
  }

  /// An epoch's learning rate, without warm-up.
  private double getBaseLearningRate(int epochIndex) {
    return config.learningRate()
        * interpolateLinearly(
            1, config.finalLearningRateFactor(), (double) epochIndex / config.epochCount());
  }

  /// The learning rate of an epoch's last optimizer step, including warm-up.
  double getFinalLearningRate(int epochIndex) {
    int imageOffset = (epochImageCount - 1) / getEffectiveBatchSize() * getEffectiveBatchSize();
    return getBaseLearningRate(epochIndex) * getWarmupProgress(epochIndex, imageOffset);
  }

  /// The inputs of the optimizer graph for the step that follows `state`.
  Map<String, HostTensor> computeHyperparameters(TrainingState state) {
    int epochIndex = state.epochs().size();
    double warmupProgress = getWarmupProgress(epochIndex, state.imageCount());
    double baseRate = getBaseLearningRate(epochIndex);
    double rate = interpolateLinearly(0, baseRate, warmupProgress);
    double biasRate =
        interpolateLinearly(config.warmupBiasLearningRate(), baseRate, warmupProgress);
    double initialMomentum = Math.min(WARMUP_MOMENTUM, config.momentum());
    double momentum = interpolateLinearly(initialMomentum, config.momentum(), warmupProgress);
    double decay = emaDecay * (1 - Math.exp(-(state.stepCount() + 1) / 2000.0));
    return Map.of(
        OptimizerIoNames.LEARNING_RATE, HostTensor.ofScalar(rate),
        OptimizerIoNames.BIAS_LEARNING_RATE, HostTensor.ofScalar(biasRate),
        OptimizerIoNames.MOMENTUM, HostTensor.ofScalar(momentum),
        OptimizerIoNames.EMA_DECAY, HostTensor.ofScalar(decay));
  }

  private double getWarmupProgress(int epochIndex, int imageOffset) {
    double imageCount = (double) epochIndex * epochImageCount + imageOffset + config.batchSize();
    return Math.min(1, imageCount / getWarmupImageCount());
  }

  /// Capped at a third of the run, so that a short run still reaches its base learning rate.
  private double getWarmupImageCount() {
    double minImageCount =
        config.warmupEpochs() == 0 ? 0 : (double) MIN_WARMUP_BATCH_COUNT * config.batchSize();
    double requestedImageCount = Math.max(config.warmupEpochs() * epochImageCount, minImageCount);
    return Math.min(requestedImageCount, (double) config.epochCount() * epochImageCount / 3);
  }

  private static double interpolateLinearly(double start, double end, double fraction) {
    return start + (end - start) * fraction;
  }
}
