package org.lotuspick.augmentations.internal;

import java.util.List;
import org.lotuspick.api.data.Augmentation;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.imaging.MatConversions;
import org.osgi.service.component.annotations.Component;

/// Multiplies all three channels by one random factor, as a change of exposure does.
@Component
@Part(name = "brightness", summary = "Random brightness")
public final class Brightness implements Augmentation {
  private static final OptionSpec<Double> MAX_GAIN =
      OptionSpec.number("gain", 0, 1, "The maximum deviation of the brightness factor from 1.")
          .withDefault(0.4);
  private static final OptionSpec<Double> PROBABILITY = RandomApply.declareProbability(0.5);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(MAX_GAIN, PROBABILITY, RandomApply.END_PROGRESS);
  }

  @Override
  public Transform configure(Options options) {
    double maxGain = options.get(MAX_GAIN);
    return RandomApply.of(
        options,
        PROBABILITY,
        (sample, context) -> {
          double factor = 1 + context.within(maxGain);
          return sample.withImage(
              MatConversions.transformImage(
                  sample.image(),
                  pixels -> {
                    pixels.convertTo(pixels, -1, factor, 0);
                    return pixels;
                  }));
        });
  }
}
