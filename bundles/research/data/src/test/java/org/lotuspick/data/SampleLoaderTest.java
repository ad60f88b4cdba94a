package org.lotuspick.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.Affine;
import org.lotuspick.api.data.Augmentation;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.PluginNotFoundException;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.Warps;
import org.lotuspick.testkit.TestParts;

class SampleLoaderTest {
  private static final int INPUT_SIZE = 160;

  private final TestParts registry = TestParts.fromClassPath();
  private final List<Example> examples = new ArrayList<>();

  @TempDir Path directory;

  /// Writes black images of several aspect ratios, each with one white triangle.
  @BeforeEach
  void writeImages() {
    for (int[] size : new int[][] {{320, 240}, {201, 333}, {160, 160}}) {
      int width = size[0];
      int height = size[1];
      Region triangle =
          Region.fromPolygon(0.1, 0.2, 0.9, 0.1, 0.4, 0.8).transform(Affine.scale(width, height));
      Image image = Image.filled(width, height, 0);
      triangle
          .toMask(width, height)
          .forEachRun((y, x1, x2) ->
              Arrays.fill(image.rgb(), 3 * (y * width + x1), 3 * (y * width + x2), (byte) 255));
      Path file = directory.resolve(width + ".png");
      ImageCodec.write(file, image);
      examples.add(new Example(file, width, height, List.of(Label.of(0, triangle))));
    }
  }

  static Mask findWhitePixels(Image image) {
    return Mask.fromPredicate(
        0,
        0,
        image.width(),
        image.height(),
        (x, y) -> (image.rgb()[3 * (y * image.width() + x)] & 255) > 127);
  }

  /// Parses space-separated augmentations, each written as `name` or `name.key=value`.
  private static Options parseAugmentOptions(String augmentations) {
    Map<String, Object> sections = new LinkedHashMap<>();
    for (String augmentation : augmentations.split(" ", -1)) {
      String[] tokens = augmentation.split("[.=]", 3);
      if (!augmentation.isEmpty()) {
        sections.put(
            tokens[0],
            tokens.length == 1 ? Map.of() : Map.of(tokens[1], Double.valueOf(tokens[2])));
      }
    }
    return new Options("augment", sections);
  }

  private SampleLoader createLoader(String augmentations, long cacheBytes) {
    return new SampleLoader(
        registry, examples, INPUT_SIZE, parseAugmentOptions(augmentations), cacheBytes);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "flip",
        "mosaic",
        "affine",
        "affine.degrees=45",
        "mosaic affine flip",
        "mosaic.focus=1 affine",
        "flip affine mosaic",
        "rotate.degrees=180",
        "copy-paste.hide=0.9",
        "mosaic affine rotate copy-paste.degrees=90"
      })
  void keepsLabelsAlignedWithPixels(String augmentations) {
    SampleLoader loader = createLoader(augmentations, 1 << 20);
    long labeledArea = 0;
    long intersectionArea = 0;
    long whiteArea = 0;
    for (int seed = 0; seed < 30; seed++) {
      Sample sample = loader.loadSample(seed % 3, seed, 0);
      assertThat(List.of(sample.image().width(), sample.image().height())).containsOnly(INPUT_SIZE);
      Mask whiteMask = findWhitePixels(sample.image());
      whiteArea += whiteMask.computeArea();
      for (Label label : sample.labels()) {
        Mask mask = label.region().toMask(INPUT_SIZE, INPUT_SIZE);
        assertThat(label.box().intersection(new Box(0, 0, INPUT_SIZE, INPUT_SIZE)))
            .isCloseTo(label.box().area(), within(1e-6));
        assertThat(label.box().iou(mask.computeBounds())).isGreaterThan(0.8);
        labeledArea += mask.computeArea();
        intersectionArea += mask.computeIntersectionArea(whiteMask);
      }
    }
    // A half-pixel shift would lose 1.5%. Unlabeled white pixels come from dropped label fragments.
    assertThat((double) intersectionArea / labeledArea).isGreaterThan(0.992);
    assertThat((double) intersectionArea / whiteArea).isGreaterThan(0.95);
    assertThat(registry.getOpenLeaseCount()).isZero();
  }

  @Test
  void loadsSameSampleRegardlessOfThreadCacheAndOrder() {
    String augmentations = "some-of mosaic affine hsv blur flip";
    SampleLoader cachedLoader = createLoader(augmentations, 1 << 20);
    List<Sample> samples =
        IntStream.range(0, 24)
            .parallel()
            .mapToObj(seed -> cachedLoader.loadSample(seed % 3, seed, 0))
            .toList();
    for (int seed = 23; seed >= 0; seed--) {
      Sample reloadedSample = createLoader(augmentations, 0).loadSample(seed % 3, seed, 0);
      assertThat(Arrays.mismatch(reloadedSample.image().rgb(), samples.get(seed).image().rgb()))
          .isNegative();
      assertThat(reloadedSample.labels()).isEqualTo(samples.get(seed).labels());
    }
    assertThat(samples).extracting(Sample::labels).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hsv", "blur", "brightness", "gaussian-noise", "salt-and-pepper"})
  void preservesLabelsUnderPhotometricAugmentation(String name) {
    Sample baselineSample = createLoader("", 0).loadSample(2, 0, 0);
    SampleLoader loader = createLoader(name + ".chance=1", 1 << 20);
    List<Sample> samples =
        IntStream.range(0, 8).mapToObj(seed -> loader.loadSample(2, seed, 0)).toList();
    assertThat(samples)
        .anyMatch(sample -> !Arrays.equals(sample.image().rgb(), baselineSample.image().rgb()))
        .allMatch(sample -> sample.labels().equals(baselineSample.labels()))
        .allMatch(sample ->
            findWhitePixels(sample.image()).computeIou(findWhitePixels(baselineSample.image()))
                > 0.95);
  }

  @Test
  void increasesObjectAreaWithMosaicFocus() {
    ToDoubleFunction<SampleLoader> totalLabelArea =
        loader ->
            IntStream.range(0, 60)
                .boxed()
                .flatMap(seed -> loader.loadSample(seed % 3, seed, 0).labels().stream())
                .mapToDouble(Label::area)
                .sum();

    assertThat(totalLabelArea.applyAsDouble(createLoader("mosaic.focus=1", 1 << 20)))
        .isGreaterThan(1.5 * totalLabelArea.applyAsDouble(createLoader("mosaic", 1 << 20)));
  }

  @Test
  void disablesMosaicAfterConfiguredEpochFraction() {
    SampleLoader loader = createLoader("mosaic.until=0.9", 0);
    List<Label> baselineLabels = createLoader("", 0).loadSample(0, 5, 0).labels();
    assertThat(loader.loadSample(0, 5, 0.89).labels()).isNotEqualTo(baselineLabels);
    assertThat(loader.loadSample(0, 5, 0.9).labels()).isEqualTo(baselineLabels);
  }

  @Test
  void cachesTilesAndPreservesTheirLabels() throws IOException {
    try (var loader =
        new SampleLoader(registry, examples.subList(0, 1), INPUT_SIZE, 128, Options.none(), 0)) {
      assertThat(loader.getSampleCount()).isEqualTo(1 + 3 * 3);
      Sample centerTile = loader.loadSample(5, 0, 0);
      Files.delete(examples.getFirst().image());
      assertThat(loader.loadSample(5, 0, 0).image().rgb()).isEqualTo(centerTile.image().rgb());
      for (int tileIndex : new int[] {1, 2, 3, 4, 5}) {
        Sample sample = loader.loadSample(tileIndex, 0, 0);
        assertThat(
                sample
                    .labels()
                    .getFirst()
                    .region()
                    .toMask(INPUT_SIZE, INPUT_SIZE)
                    .computeIou(findWhitePixels(sample.image())))
            .isGreaterThan(0.98);
      }
    }
  }

  @Test
  void decodesLargeImageOnceForTrainingAndOnceForEvaluation() throws IOException {
    Path file = directory.resolve("large.jpg");
    ImageCodec.write(file, Warps.resize(ImageCodec.read(examples.getFirst().image()), 2400, 1800));
    Label label = examples.getFirst().labels().getFirst().transform(Affine.scale(7.5, 7.5));
    List<Example> largeExamples = List.of(new Example(file, 2400, 1800, List.of(label)));
    try (var loader = new SampleLoader(registry, largeExamples, INPUT_SIZE, Options.none(), 0);
        var evaluationImages = DownscaledImages.createWithCache(largeExamples, INPUT_SIZE)) {
      Sample firstSample = loader.loadSample(0, 0, 0);
      evaluationImages.readImage(0);
      Files.delete(file);
      assertThat(loader.loadSample(0, 0, 0).image().rgb()).isEqualTo(firstSample.image().rgb());
      Example downscaledExample = evaluationImages.getExamples().getFirst();
      assertThat(List.of(downscaledExample.width(), downscaledExample.height()))
          .containsExactly(160, 120);
      assertThat(
              downscaledExample
                  .labels()
                  .getFirst()
                  .region()
                  .toMask(160, 120)
                  .computeIou(findWhitePixels(evaluationImages.readImage(0))))
          .isGreaterThan(0.98);
    }
  }

  @Test
  void limitsCacheToByteBudget() throws IOException {
    SampleLoader loader = createLoader("", 3 * INPUT_SIZE * INPUT_SIZE);
    for (int i : new int[] {2, 0}) {
      loader.loadSample(i, 0, 0);
      Files.delete(examples.get(i).image());
    }
    assertThat(loader.loadSample(2, 0, 0).labels()).hasSize(1);
    assertThatThrownBy(() -> loader.loadSample(0, 0, 0)).hasMessageContaining("no such file");
  }

  @ParameterizedTest
  @CsvSource({
    "mosiac, no augmentation named 'mosiac'",
    "flip.chanse=1, augment.flip.chanse",
    "affine.scale=2, augment.affine.scale must be from 0 to 0.9",
    "some-of.most=5, augment.some-of.most"
  })
  void rejectsInvalidOptionsBeforeSampling(String augmentations, String expectedMessage) {
    assertThatThrownBy(
            () -> SampleLoader.validateOptions(registry, parseAugmentOptions(augmentations)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(expectedMessage);
  }

  @Test
  void skipsNullAugmentationAndThrowsForStoppedPlugin() {
    SampleLoader.validateOptions(
        registry, new Options("augment", Collections.singletonMap("gone", null)));
    SampleLoader loader = createLoader("flip", 0);
    registry.removePart(Augmentation.class, "flip");
    assertThatThrownBy(() -> loader.loadSample(0, 0, 0))
        .isInstanceOf(PluginNotFoundException.class);
  }
}
