package org.lotuspick.prediction.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.Progress;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.imaging.Tiling;

class TiledDetectorTest {
  private static final int TILE_SIZE = 100;

  /// Detects all pixels with the same red value as one object. Like a network with a fixed input
  /// size, it misses objects thinner than 1% of the image width.
  private record ColorKeyDetector(boolean hasMasks) implements Detector {
    @Override
    public List<String> classNames() {
      return List.of("stalk");
    }

    @Override
    public List<Instance> detect(Image image) {
      Map<Integer, Mask.Builder> maskByRedValue = new TreeMap<>();
      for (int i = 0; i < image.rgb().length / 3; i++) {
        if (image.rgb()[3 * i] != 0) {
          int x = i % image.width();
          maskByRedValue
              .computeIfAbsent((int) image.rgb()[3 * i], _ -> new Mask.Builder())
              .addRun(i / image.width(), x, x + 1);
        }
      }
      return maskByRedValue.values().stream()
          .map(Mask.Builder::build)
          .filter(mask -> mask.computeArea() / mask.computeBounds().width() > image.width() / 100.0)
          .map(mask -> new Instance("stalk", 0.9, mask.computeBounds(), hasMasks ? mask : null))
          .toList();
    }

    @Override
    public void close() {}
  }

  private static List<Instance> detectObjects(
      int width, int height, boolean withMasks, List<Mask> objects) {
    Image image = Image.filled(width, height, 0);
    for (int i = 0; i < objects.size(); i++) {
      byte pixelValue = (byte) (i + 1);
      objects
          .get(i)
          .forEachRun((y, x1, x2) ->
              Arrays.fill(image.rgb(), 3 * (y * width + x1), 3 * (y * width + x2), pixelValue));
    }
    return TiledDetector.wrapDetector(new ColorKeyDetector(withMasks), TILE_SIZE).detect(image);
  }

  @Test
  void mergesAdjacentStalksSeparatelyAcrossTileBoundaries() {
    Mask stalk = Mask.fromPredicate(20, 0, 320, 250, (x, y) -> y - x / 2 >= 10 && y - x / 2 < 13);
    List<Mask> stalks = List.of(stalk, stalk.translate(0, 4));

    List<Instance> instances = detectObjects(340, 250, true, stalks);

    assertThat(instances).extracting(Instance::mask).containsExactlyInAnyOrderElementsOf(stalks);
    assertThat(instances)
        .allMatch(instance -> instance.box().equals(instance.mask().computeBounds()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void detectsEachObjectOnceAndCompletelyAtAnyPosition(boolean withMasks) {
    var random = new SplittableRandom(5);
    for (int imageIndex = 0; imageIndex < 40; imageIndex++) {
      int width = random.nextInt(60, 400);
      int height = random.nextInt(60, 400);
      List<Mask> objects = new ArrayList<>();
      for (int i = 0; i < 30; i++) {
        int x = random.nextInt(width - 8);
        int y = random.nextInt(height - 8);
        int maxSize = i == 0 ? 250 : 40;
        int right = Math.min(width, x + random.nextInt(6, maxSize));
        int bottom = Math.min(height, y + random.nextInt(6, maxSize));
        Mask object = Mask.fromPredicate(x, y, right, bottom, (_, _) -> true);
        if (objects.stream()
            .allMatch(existingObject -> existingObject.computeIntersectionArea(object) == 0)) {
          objects.add(object);
        }
      }
      assertThat(detectObjects(width, height, withMasks, objects))
          .extracting(Instance::box)
          .containsExactlyInAnyOrderElementsOf(objects.stream().map(Mask::computeBounds).toList());
    }
  }

  @Test
  void reportsProgressPerTileAndCancelsOnInterrupt() {
    List<String> reports = new ArrayList<>();
    Progress progress =
        new Progress() {
          @Override
          public void note(String line) {
            reports.add(line);
          }

          @Override
          public void advance(String task, long completedCount, long totalCount, String detail) {
            reports.add(completedCount + "/" + totalCount);
            if (completedCount == 2) {
              Thread.currentThread().interrupt();
            }
          }
        };
    Detector detector =
        TiledDetector.wrapDetector(new ColorKeyDetector(true), 64).withProgress(progress);
    assertThatThrownBy(() -> detector.detect(Image.filled(2092, 1312, 0)))
        .isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(reports.getFirst()).contains("1000 tiles");
    assertThat(reports.subList(1, reports.size())).containsExactly("1/1000", "2/1000");
  }

  @Test
  void dropsBoundaryFragmentUnconfirmedByAdjacentTile() {
    Tiling tiling = new Tiling(180, 100, TILE_SIZE);
    TileMerger merger = new TileMerger(tiling);
    Instance fragment = new Instance("stalk", 0.9, new Box(95, 40, 100, 50), null);
    Instance largeInstance = new Instance("stalk", 0.8, new Box(60, 60, 100, 90), null);
    merger.addDetections(tiling.listTiles().getFirst(), List.of(fragment, largeInstance));
    merger.addDetections(tiling.listTiles().getLast(), List.of());
    assertThat(merger.mergeDetections()).containsExactly(largeInstance);
  }
}
