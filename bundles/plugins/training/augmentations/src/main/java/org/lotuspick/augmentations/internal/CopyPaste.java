package org.lotuspick.augmentations.internal;

import java.util.List;
import java.util.random.RandomGenerator;
import org.lotuspick.api.data.Affine;
import org.lotuspick.api.data.Augmentation;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.imaging.Warps;
import org.osgi.service.component.annotations.Component;

/// Crops objects from other images and pastes them, randomly scaled, rotated and flipped, where
/// they occlude little. Occluded pixels are removed from the existing masks.
@Component
@Part(name = "copy-paste", summary = "Paste objects from other images, with their adjacent objects")
public final class CopyPaste implements Augmentation {
  /// The number of positions that are tried before a crop is discarded.
  private static final int MAX_ATTEMPTS = 4;

  private static final OptionSpec<Integer> PASTE_COUNT =
      OptionSpec.integer("count", 1, 100, "The maximum number of cutouts that are pasted.")
          .withDefault(3);
  private static final OptionSpec<Boolean> GROUPS_OBJECTS =
      OptionSpec.flag(
              "together", "Cut out adjacent objects together, so that a fruit keeps its stalk.")
          .withDefault(true);
  private static final OptionSpec<Integer> MAX_GAP =
      OptionSpec.integer("gap", 1, 32, "The maximum distance between adjacent objects.")
          .withUnit("pixels")
          .withDefault(3);
  private static final OptionSpec<Double> MAX_SCALE_DELTA =
      OptionSpec.number("scale", 0, 0.9, "The maximum deviation of the zoom factor from 1.")
          .withDefault(0.3);
  private static final OptionSpec<Double> MAX_ANGLE =
      OptionSpec.number("degrees", 0, 180, "The maximum rotation in either direction.")
          .withUnit("degrees")
          .withDefault(0.0);
  private static final OptionSpec<Double> MAX_OCCLUSION =
      OptionSpec.number(
              "hide",
              0,
              0.9,
              "The maximum fraction of an existing object that pasting may occlude.")
          .withDefault(0.3);
  private static final OptionSpec<Double> PROBABILITY = RandomApply.declareProbability(0.5);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(
        PASTE_COUNT,
        GROUPS_OBJECTS,
        MAX_GAP,
        MAX_SCALE_DELTA,
        MAX_ANGLE,
        MAX_OCCLUSION,
        PROBABILITY,
        RandomApply.END_PROGRESS);
  }

  @Override
  public Transform configure(Options options) {
    CopyPasteTransform transform =
        new CopyPasteTransform(
            options.get(PASTE_COUNT),
            options.get(GROUPS_OBJECTS),
            options.get(MAX_GAP),
            options.get(MAX_SCALE_DELTA),
            Math.toRadians(options.get(MAX_ANGLE)),
            options.get(MAX_OCCLUSION));
    return RandomApply.of(options, PROBABILITY, transform);
  }

  private record CopyPasteTransform(
      int maxPasteCount,
      boolean includesAdjacent,
      int maxGap,
      double maxScaleDelta,
      double maxAngle,
      double maxOcclusion)
      implements Transform {
    @Override
    public Sample apply(Sample sample, Context context) {
      PasteCanvas pasteCanvas = new PasteCanvas(sample, maxOcclusion);
      for (int remainingCount = context.random().nextInt(maxPasteCount);
          remainingCount >= 0;
          remainingCount--) {
        Sample sourceSample = context.another();
        if (!sourceSample.labels().isEmpty()) {
          int labelIndex = context.random().nextInt(sourceSample.labels().size());
          List<Label> group =
              includesAdjacent
                  ? AdjacentObjectGrouper.findGroup(sourceSample, labelIndex, maxGap)
                  : List.of(sourceSample.labels().get(labelIndex));
          pasteAtRandomPosition(
              cropGroup(sourceSample.image(), group, context),
              pasteCanvas,
              sample.image(),
              context.random());
        }
      }
      return pasteCanvas.toSample();
    }

    /// Returns `group`, randomly transformed, in an image cropped to its bounding box.
    private Sample cropGroup(Image image, List<Label> group, Context context) {
      double scaleFactor = 1 + context.within(maxScaleDelta);
      Affine transform =
          Affine.scale(context.happens(0.5) ? -scaleFactor : scaleFactor, scaleFactor)
              .then(Affine.turn(context.within(maxAngle)));
      Box bounds =
          group.stream()
              .map(label -> label.transform(transform).box())
              .reduce(Box::union)
              .orElseThrow();
      return Warps.warp(
          new Sample(image, group),
          transform.then(Affine.shift(1 - bounds.x1(), 1 - bounds.y1())),
          (int) bounds.width() + 3,
          (int) bounds.height() + 3);
    }

    private static void pasteAtRandomPosition(
        Sample crop, PasteCanvas pasteCanvas, Image targetImage, RandomGenerator random) {
      for (int i = 0; i < MAX_ATTEMPTS; i++) {
        int left = sampleOffset(targetImage.width() - crop.image().width(), random);
        int top = sampleOffset(targetImage.height() - crop.image().height(), random);
        if (pasteCanvas.tryPaste(crop, left, top)) {
          return;
        }
      }
    }

    /// @param sizeDifference canvas size minus crop size, in pixels; may be negative
    private static int sampleOffset(int sizeDifference, RandomGenerator random) {
      return random.nextInt(Math.min(0, sizeDifference), Math.max(0, sizeDifference) + 1);
    }
  }
}
