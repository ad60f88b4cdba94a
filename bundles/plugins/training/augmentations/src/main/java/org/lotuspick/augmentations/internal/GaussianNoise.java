package org.lotuspick.augmentations.internal;

import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;
import org.lotuspick.api.data.Augmentation;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.vision.Image;
import org.osgi.service.component.annotations.Component;

/// Adds Gaussian noise with standard deviation `sigma`, on the 0 to 255 scale, to each channel.
@Component
@Part(name = "gaussian-noise", summary = "Sensor noise")
public final class GaussianNoise implements Augmentation {
  /// A lookup table of normal samples is several times faster than sampling per value.
  private static final int TABLE_BITS = 12;

  private static final OptionSpec<Double> SIGMA =
      OptionSpec.number("sigma", 0, 255, "The standard deviation of the noise.")
          .withUnit("8-bit levels")
          .withDefault(10.0);
  private static final OptionSpec<Double> PROBABILITY = RandomApply.declareProbability(0.5);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(SIGMA, PROBABILITY, RandomApply.END_PROGRESS);
  }

  @Override
  public Transform configure(Options options) {
    double sigma = options.get(SIGMA);
    return RandomApply.of(
        options,
        PROBABILITY,
        (sample, context) -> sample.withImage(addNoise(sample.image(), sigma, context.random())));
  }

  private static Image addNoise(Image image, double sigma, RandomGenerator random) {
    int[] noiseTable = new int[1 << TABLE_BITS];
    Arrays.setAll(noiseTable, _ -> (int) Math.round(sigma * random.nextGaussian()));
    byte[] rgb = image.rgb().clone();
    for (int i = 0; i < rgb.length; i += 3) {
      long randomBits = random.nextLong();
      for (int channelOffset = i;
          channelOffset < i + 3;
          channelOffset++, randomBits >>>= TABLE_BITS) {
        int noisyValue =
            (rgb[channelOffset] & 255) + noiseTable[(int) randomBits & (noiseTable.length - 1)];
        rgb[channelOffset] = (byte) Math.min(255, Math.max(0, noisyValue));
      }
    }
    return new Image(image.width(), image.height(), rgb);
  }
}
