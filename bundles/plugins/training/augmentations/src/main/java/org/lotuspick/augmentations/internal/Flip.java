package org.lotuspick.augmentations.internal;

import java.util.List;
import org.lotuspick.api.data.Affine;
import org.lotuspick.api.data.Augmentation;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.vision.Image;
import org.osgi.service.component.annotations.Component;

/// Flips horizontally. There is no vertical flip, because a stalk's side of its fruit is fixed.
@Component
@Part(name = "flip", summary = "Horizontal flip")
public final class Flip implements Augmentation {
  private static final OptionSpec<Double> PROBABILITY = RandomApply.declareProbability(0.5);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(PROBABILITY, RandomApply.END_PROGRESS);
  }

  @Override
  public Transform configure(Options options) {
    return RandomApply.of(options, PROBABILITY, (sample, _) -> flipHorizontally(sample));
  }

  private static Sample flipHorizontally(Sample sample) {
    Affine transform = Affine.scale(-1, 1).then(Affine.shift(sample.image().width(), 0));
    return new Sample(
        flipHorizontally(sample.image()),
        sample.labels().stream().map(label -> label.transform(transform)).toList());
  }

  /// OpenCV's flip has no fast path for three channels, and needs two more copies.
  private static Image flipHorizontally(Image image) {
    byte[] sourceRgb = image.rgb();
    byte[] flippedRgb = new byte[sourceRgb.length];
    int rowBytes = 3 * image.width();
    for (int rowStart = 0; rowStart < sourceRgb.length; rowStart += rowBytes) {
      int lastPixelOffset = rowStart + rowBytes - 3;
      for (int offset = 0; offset < rowBytes; offset += 3) {
        flippedRgb[rowStart + offset] = sourceRgb[lastPixelOffset - offset];
        flippedRgb[rowStart + offset + 1] = sourceRgb[lastPixelOffset - offset + 1];
        flippedRgb[rowStart + offset + 2] = sourceRgb[lastPixelOffset - offset + 2];
      }
    }
    return new Image(image.width(), image.height(), flippedRgb);
  }
}
