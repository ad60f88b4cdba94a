package org.lotuspick.augmentations.internal;

import java.util.ArrayList;
import java.util.List;
import org.lotuspick.api.data.Affine;
import org.lotuspick.api.data.Augmentation;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Point;
import org.lotuspick.imaging.Warps;
import org.osgi.service.component.annotations.Component;

/// Joins four images at a random center on a canvas of twice the input size. The center lies in the
/// central square, so that the square overlaps each image. With probability `focus`, an image is
/// cropped so that an object is visible, which increases the positives per step for images that are
/// mostly background.
@Component
@Part(name = "mosaic", summary = "Four images joined at a random point")
public final class Mosaic implements Augmentation {
  private static final OptionSpec<Double> FOCUS_PROBABILITY =
      OptionSpec.number(
              "focus", 0, 1, "The probability that an image is cropped so that it shows an object.")
          .withDefault(0.0);
  private static final OptionSpec<Double> PROBABILITY = RandomApply.declareProbability(1);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(FOCUS_PROBABILITY, PROBABILITY, RandomApply.END_PROGRESS);
  }

  @Override
  public Transform configure(Options options) {
    double focusProbability = options.get(FOCUS_PROBABILITY);
    return RandomApply.of(
        options, PROBABILITY, (sample, context) -> createMosaic(sample, focusProbability, context));
  }

  private static Sample createMosaic(Sample sample, double focusProbability, Context context) {
    int canvasSize = 2 * context.size();
    int centerX = canvasSize / 4 + context.random().nextInt(context.size());
    int centerY = canvasSize / 4 + context.random().nextInt(context.size());
    int sampleQuadrant = context.random().nextInt(4);
    Image canvas = Image.filled(canvasSize, canvasSize, Warps.PADDING_GRAY);
    List<Label> labels = new ArrayList<>();
    for (int quadrant = 0; quadrant < 4; quadrant++) {
      Sample tile = quadrant == sampleQuadrant ? sample : context.another();
      if (focusProbability > 0 && !tile.labels().isEmpty() && context.happens(focusProbability)) {
        Point objectCenter =
            tile.labels().get(context.random().nextInt(tile.labels().size())).box().centre();
        CropRange xRange =
            CropRange.sampleAroundObject(
                objectCenter.x(), tile.image().width(), quadrant % 2 == 0, centerX, context);
        CropRange yRange =
            CropRange.sampleAroundObject(
                objectCenter.y(), tile.image().height(), quadrant < 2, centerY, context);
        tile =
            new Sample(
                Warps.placeOnCanvas(
                    tile.image(), -xRange.start, -yRange.start, xRange.length, yRange.length),
                tile.transformLabels(
                    Affine.shift(-xRange.start, -yRange.start), xRange.length, yRange.length));
      }
      int left = quadrant % 2 == 0 ? centerX - tile.image().width() : centerX;
      int top = quadrant < 2 ? centerY - tile.image().height() : centerY;
      Warps.paste(tile.image(), canvas, left, top);
      labels.addAll(tile.transformLabels(Affine.shift(left, top), canvasSize, canvasSize));
    }
    return new Sample(canvas, labels);
  }

  /// The retained range of an image along one axis.
  private record CropRange(int start, int length) {
    /// Crops the edge that faces `mosaicCenter` until the object is well inside the central square.
    ///
    /// @param endsAtCenter whether the image ends at `mosaicCenter` rather than starting there
    static CropRange sampleAroundObject(
        double objectCoordinate,
        int imageSize,
        boolean endsAtCenter,
        int mosaicCenter,
        Context context) {
      double visibleLength =
          endsAtCenter ? mosaicCenter - context.size() / 2.0 : 1.5 * context.size() - mosaicCenter;
      double targetDistance = visibleLength * (0.5 + context.within(0.3));
      int croppedLength =
          Math.clamp(
              (long)
                  ((endsAtCenter ? imageSize - objectCoordinate : objectCoordinate)
                      - targetDistance),
              0,
              imageSize - 1);
      return new CropRange(endsAtCenter ? 0 : croppedLength, imageSize - croppedLength);
    }
  }
}
