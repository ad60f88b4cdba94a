package org.lotuspick.augmentations.internal;

import static org.bytedeco.opencv.global.opencv_imgproc.GaussianBlur;

import java.util.List;
import org.bytedeco.opencv.opencv_core.Size;
import org.lotuspick.api.data.Augmentation;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.imaging.MatConversions;
import org.osgi.service.component.annotations.Component;

/// A Gaussian blur with a standard deviation sampled from `[sigma / 2, sigma)`, in pixels.
@Component
@Part(name = "blur", summary = "Gaussian blur")
public final class Blur implements Augmentation {
  private static final OptionSpec<Double> MAX_SIGMA =
      OptionSpec.number(
              "sigma", 0.1, 20, "The maximum standard deviation; the minimum is half of it.")
          .withUnit("pixels")
          .withDefault(1.5);
  private static final OptionSpec<Double> PROBABILITY = RandomApply.declareProbability(0.5);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(MAX_SIGMA, PROBABILITY, RandomApply.END_PROGRESS);
  }

  @Override
  public Transform configure(Options options) {
    double maxSigma = options.get(MAX_SIGMA);
    return RandomApply.of(
        options,
        PROBABILITY,
        (sample, context) -> {
          double sigma = context.random().nextDouble(maxSigma / 2, maxSigma);
          return sample.withImage(
              MatConversions.transformImage(
                  sample.image(),
                  pixels -> {
                    GaussianBlur(pixels, pixels, new Size(0, 0), sigma);
                    return pixels;
                  }));
        });
  }
}
