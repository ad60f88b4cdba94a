package org.lotuspick.augmentations.internal;

import java.util.Arrays;
import java.util.List;
import org.lotuspick.api.data.Augmentation;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.vision.Image;
import org.osgi.service.component.annotations.Component;

/// Sets a random fraction of the pixels, given by the option `share`, to black or white.
@Component
@Part(name = "salt-and-pepper", summary = "Random black and white pixels")
public final class SaltAndPepper implements Augmentation {
  private static final OptionSpec<Double> NOISE_FRACTION =
      OptionSpec.number("share", 0, 0.5, "The fraction of the pixels that become black or white.")
          .withDefault(0.01);
  private static final OptionSpec<Double> PROBABILITY = RandomApply.declareProbability(0.5);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(NOISE_FRACTION, PROBABILITY, RandomApply.END_PROGRESS);
  }

  @Override
  public Transform configure(Options options) {
    double noiseFraction = options.get(NOISE_FRACTION);
    return RandomApply.of(
        options,
        PROBABILITY,
        (sample, context) -> {
          Image image = sample.image();
          byte[] rgb = image.rgb().clone();
          int pixelCount = rgb.length / 3;
          for (int i = 0; i < noiseFraction * pixelCount; i++) {
            int offset = 3 * context.random().nextInt(pixelCount);
            Arrays.fill(rgb, offset, offset + 3, (byte) (i % 2 == 0 ? 0 : 255));
          }
          return sample.withImage(new Image(image.width(), image.height(), rgb));
        });
  }
}
