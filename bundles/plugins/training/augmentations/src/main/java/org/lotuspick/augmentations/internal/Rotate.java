package org.lotuspick.augmentations.internal;

import java.util.List;
import org.lotuspick.api.data.Affine;
import org.lotuspick.api.data.Augmentation;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.vision.Image;
import org.lotuspick.imaging.Warps;
import org.osgi.service.component.annotations.Component;

/// Rotates a sample about its center by up to `degrees`. With `quarters`, for top-down images, it
/// adds a random multiple of 90 degrees.
@Component
@Part(name = "rotate", summary = "Random rotation, optionally by multiples of 90 degrees")
public final class Rotate implements Augmentation {
  private static final OptionSpec<Double> MAX_ANGLE =
      OptionSpec.number("degrees", 0, 180, "The maximum rotation in either direction.")
          .withUnit("degrees")
          .withDefault(15.0);
  private static final OptionSpec<Boolean> USES_RIGHT_ANGLES =
      OptionSpec.flag("quarters", "Also rotate by a random multiple of 90 degrees.")
          .withDefault(false);
  private static final OptionSpec<Double> PROBABILITY = RandomApply.declareProbability(0.5);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(MAX_ANGLE, USES_RIGHT_ANGLES, PROBABILITY, RandomApply.END_PROGRESS);
  }

  @Override
  public Transform configure(Options options) {
    double maxAngle = Math.toRadians(options.get(MAX_ANGLE));
    boolean usesRightAngles = options.get(USES_RIGHT_ANGLES);
    return RandomApply.of(
        options,
        PROBABILITY,
        (sample, context) -> {
          int rightAngleCount = usesRightAngles ? context.random().nextInt(4) : 0;
          Image image = sample.image();
          int width = rightAngleCount % 2 == 0 ? image.width() : image.height();
          int height = rightAngleCount % 2 == 0 ? image.height() : image.width();
          Affine transform =
              Affine.shift(-image.width() / 2.0, -image.height() / 2.0)
                  .then(Affine.turn(rightAngleCount * Math.PI / 2 + context.within(maxAngle)))
                  .then(Affine.shift(width / 2.0, height / 2.0));
          return Warps.warp(sample, transform, width, height);
        });
  }
}
