package org.lotuspick.augmentations.internal;

import org.lotuspick.api.data.Augmentation.Transform;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;

/// Applies a transform at random, up to a fraction of the epochs.
final class RandomApply {
  static final OptionSpec<Double> END_PROGRESS =
      OptionSpec.number("until", 0, 1, "The fraction of the epochs after which it is disabled.")
          .withDefault(1.0);

  private RandomApply() {}

  static OptionSpec<Double> declareProbability(double defaultProbability) {
    return OptionSpec.number("chance", 0, 1, "The probability that it is applied to a sample.")
        .withDefault(defaultProbability);
  }

  static Transform of(Options options, OptionSpec<Double> probabilitySpec, Transform transform) {
    double probability = options.get(probabilitySpec);
    double endProgress = options.get(END_PROGRESS);
    return (sample, context) ->
        (endProgress == 1 || context.progress() < endProgress) && context.happens(probability)
            ? transform.apply(sample, context)
            : sample;
  }
}
