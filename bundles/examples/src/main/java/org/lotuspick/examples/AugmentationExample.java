package org.lotuspick.examples;

import java.util.List;
import org.lotuspick.api.data.Augmentation;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.vision.Image;
import org.osgi.service.component.annotations.Component;

/// Use it with `--set augment.NAME.chance=0.2`.
@Component
@Part(name = "example", summary = "Inverts the colors of an image")
public final class AugmentationExample implements Augmentation {
  private static final OptionSpec<Double> PROBABILITY =
      OptionSpec.number("chance", 0, 1, "The probability that it is applied to a sample.")
          .withDefault(0.1);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(PROBABILITY);
  }

  @Override
  public Transform configure(Options options) {
    double probability = options.get(PROBABILITY);
    return (sample, context) ->
        context.happens(probability) ? sample.withImage(invertColors(sample.image())) : sample;
  }

  private static Image invertColors(Image image) {
    byte[] rgb = image.rgb().clone();
    for (int i = 0; i < rgb.length; i++) {
      rgb[i] = (byte) ~rgb[i];
    }
    return new Image(image.width(), image.height(), rgb);
  }
}
