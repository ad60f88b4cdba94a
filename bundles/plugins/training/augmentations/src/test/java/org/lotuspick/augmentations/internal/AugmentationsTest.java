package org.lotuspick.augmentations.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.lotuspick.api.data.Augmentation;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Mask;

class AugmentationsTest {
  private static final int IMAGE_SIZE = 96;

  /// A fruit, its stalk two pixels away, and a distant fruit whose box overlaps the stalk's.
  private static final Sample SOURCE_SAMPLE =
      renderSample(
          Label.of(0, Region.fromPolygon(20, 10, 40, 10, 40, 28, 20, 28)),
          Label.of(1, Region.fromPolygon(28, 30, 34, 30, 64, 60, 58, 60)),
          Label.of(2, Region.fromPolygon(20, 50, 32, 50, 32, 62, 20, 62)));

  private static final Sample TARGET_SAMPLE =
      renderSample(Label.of(3, Region.of(new Box(25, 25, 75, 75))));

  /// Each class is rendered with a distinct gray level.
  private static int getGrayLevel(Label label) {
    return 255 - 60 * label.classIndex();
  }

  private static Sample renderSample(Label... labels) {
    Image image = Image.filled(IMAGE_SIZE, IMAGE_SIZE, 0);
    for (Label label : labels) {
      AdjacentObjectGrouper.rasterizeLabel(label, image)
          .forEachRun((y, x1, x2) ->
              Arrays.fill(
                  image.rgb(),
                  3 * (y * IMAGE_SIZE + x1),
                  3 * (y * IMAGE_SIZE + x2),
                  (byte) getGrayLevel(label)));
    }
    return new Sample(image, List.of(labels));
  }

  private record StubContext(RandomGenerator random, int size, double progress, Sample another)
      implements Augmentation.Context {}

  private static Sample applyAugmentation(
      Augmentation augmentation, Map<String, ?> options, Sample sample, int seed) {
    return augmentation
        .configure(new Options("", options))
        .apply(sample, new StubContext(new SplittableRandom(seed), IMAGE_SIZE, 0, SOURCE_SAMPLE));
  }

  @Test
  void pastesFruitWithAdjacentStalkOnly() {
    Set<List<Integer>> groups = new HashSet<>();
    for (int seed = 0; seed < 30; seed++) {
      Sample sample =
          applyAugmentation(new CopyPaste(), Map.of("chance", 1, "count", 1), renderSample(), seed);
      groups.add(sample.labels().stream().map(Label::classIndex).sorted().toList());
    }
    assertThat(groups).containsExactlyInAnyOrder(List.of(0, 1), List.of(2));
  }

  @Test
  void removesOccludedPixelsFromExistingMask() {
    int occludedCount = 0;
    for (int seed = 0; seed < 50; seed++) {
      Sample sample =
          applyAugmentation(
              new CopyPaste(), Map.of("chance", 1, "count", 6, "degrees", 90), TARGET_SAMPLE, seed);
      byte[] rgb = sample.image().rgb();
      Label targetLabel = sample.labels().getFirst();
      Mask pastedMask =
          Mask.computeUnion(
              sample.labels().stream()
                  .skip(1)
                  .map(label -> AdjacentObjectGrouper.rasterizeLabel(label, sample.image()))
                  .toList());
      Mask visibleMask = AdjacentObjectGrouper.rasterizeLabel(targetLabel, sample.image());
      assertThat(visibleMask)
          .isEqualTo(Mask.fromPredicate(25, 25, 75, 75, (x, y) -> !pastedMask.contains(x, y)));
      assertThat(targetLabel.box()).isEqualTo(visibleMask.computeBounds());
      assertThat(visibleMask.computeArea()).isGreaterThanOrEqualTo(1750);
      Mask changedMask =
          Mask.fromPredicate(
              0,
              0,
              IMAGE_SIZE,
              IMAGE_SIZE,
              (x, y) ->
                  rgb[3 * (y * IMAGE_SIZE + x)]
                      != TARGET_SAMPLE.image().rgb()[3 * (y * IMAGE_SIZE + x)]);
      assertThat(changedMask.minus(pastedMask).computeArea()).isZero();
      assertThat(changedMask.computeArea())
          .isGreaterThanOrEqualTo(pastedMask.computeArea() * 97 / 100);
      occludedCount += visibleMask.computeArea() < 2500 ? 1 : 0;
    }
    assertThat(occludedCount).isGreaterThan(25);
  }

  @Test
  void preventsOcclusionOfBoxWithoutPolygon() {
    Label boxLabel = new Label(3, new Box(40, 40, 60, 60), null);
    for (int seed = 0; seed < 30; seed++) {
      Sample sample =
          applyAugmentation(new CopyPaste(), Map.of("chance", 1), renderSample(boxLabel), seed);
      assertThat(sample.labels().getFirst()).isEqualTo(boxLabel);
      AdjacentObjectGrouper.rasterizeLabel(boxLabel, sample.image())
          .forEachRun((y, x1, x2) ->
              assertThat(
                      Arrays.copyOfRange(
                          sample.image().rgb(),
                          3 * (y * IMAGE_SIZE + x1),
                          3 * (y * IMAGE_SIZE + x2)))
                  .containsOnly(getGrayLevel(boxLabel)));
    }
  }

  @Test
  void rotatesExactlyByRightAngles() {
    Set<Mask> distinctMasks = new HashSet<>();
    for (int seed = 0; seed < 30; seed++) {
      Sample rotatedSample =
          applyAugmentation(
              new Rotate(),
              Map.of("chance", 1, "degrees", 0, "quarters", true),
              SOURCE_SAMPLE,
              seed);
      Mask whiteMask =
          Mask.fromPredicate(
              0,
              0,
              IMAGE_SIZE,
              IMAGE_SIZE,
              (x, y) -> rotatedSample.image().rgb()[3 * (y * IMAGE_SIZE + x)] == -1);
      assertThat(
              AdjacentObjectGrouper.rasterizeLabel(
                  rotatedSample.labels().getFirst(), rotatedSample.image()))
          .isEqualTo(whiteMask);
      distinctMasks.add(whiteMask);
    }
    assertThat(distinctMasks).hasSize(4);
  }

  @Test
  void preservesBoxSizeOfRoundFruitUnderRotation() {
    Sample fruitSample = renderSample(new Label(0, new Box(38, 38, 58, 58), null));
    Sample rotatedSample =
        applyAugmentation(new Rotate(), Map.of("chance", 1, "degrees", 180), fruitSample, 1);
    assertThat(rotatedSample.labels().getFirst().box().width()).isCloseTo(20, within(1e-9));
  }
}
