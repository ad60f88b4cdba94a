package org.lotuspick.augmentations.internal;

import java.util.List;
import org.lotuspick.api.data.Affine;
import org.lotuspick.api.data.Augmentation;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.imaging.Warps;
import org.osgi.service.component.annotations.Component;

/// Scales and rotates a sample about its center, translates it, and crops it to the input size.
@Component
@Part(name = "affine", summary = "Random scale, translation and rotation")
public final class RandomAffine implements Augmentation {
  private static final OptionSpec<Double> MAX_SCALE_DELTA =
      OptionSpec.number("scale", 0, 0.9, "The maximum deviation of the zoom factor from 1.")
          .withDefault(0.5);
  private static final OptionSpec<Double> MAX_TRANSLATION =
      OptionSpec.number(
              "translate", 0, 0.5, "The maximum translation, as a fraction of the input size.")
          .withDefault(0.1);
  private static final OptionSpec<Double> MAX_ANGLE =
      OptionSpec.number("degrees", 0, 180, "The maximum rotation in either direction.")
          .withUnit("degrees")
          .withDefault(0.0);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(MAX_SCALE_DELTA, MAX_TRANSLATION, MAX_ANGLE);
  }

  @Override
  public Transform configure(Options options) {
    double maxScaleDelta = options.get(MAX_SCALE_DELTA);
    double maxTranslation = options.get(MAX_TRANSLATION);
    double maxAngle = Math.toRadians(options.get(MAX_ANGLE));
    return (sample, context) -> {
      int inputSize = context.size();
      double scaleFactor = 1 + context.within(maxScaleDelta);
      Affine transform =
          Affine.shift(-sample.image().width() / 2.0, -sample.image().height() / 2.0)
              .then(Affine.scale(scaleFactor, scaleFactor))
              .then(Affine.turn(context.within(maxAngle)))
              .then(
                  Affine.shift(
                      inputSize * (0.5 + context.within(maxTranslation)),
                      inputSize * (0.5 + context.within(maxTranslation))));
      return Warps.warp(sample, transform, inputSize, inputSize);
    };
  }
}
