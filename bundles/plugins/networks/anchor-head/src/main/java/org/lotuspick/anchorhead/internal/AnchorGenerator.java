package org.lotuspick.anchorhead.internal;

import java.util.List;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.lotuspick.api.network.Level;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.vision.Box;

/// Generates the anchors that a recipe selects: COCO's, k-means clusters, or an explicit list.
final class AnchorGenerator {
  static final int ANCHORS_PER_CELL = 3;

  /// For P3 to P5, at 640 pixels.
  private static final List<Anchor> COCO_ANCHORS =
      toAnchors(
          List.of(10, 13, 16, 30, 33, 23, 30, 61, 62, 45, 59, 119, 116, 90, 156, 198, 373, 326));

  static final OptionSpec<Object> ANCHORS =
      OptionSpec.choiceOrNumbers(
              "anchors",
              List.of("coco", "kmeans"),
              "three [width, height] for each level",
              "The anchor boxes: COCO's, k-means clusters of the training boxes, or a list.")
          .withUnit("pixels")
          .withDefault("coco");

  private AnchorGenerator() {}

  /// One list for each level.
  static List<List<Anchor>> generateAnchors(Options options, List<Level> levels, List<Box> boxes) {
    int anchorCount = ANCHORS_PER_CELL * levels.size();
    List<Anchor> anchors;
    if (options.get(ANCHORS) instanceof List<?> values) {
      List<Double> sizes = values.stream().map(Double.class::cast).toList();
      if (sizes.size() != 2 * anchorCount || sizes.stream().anyMatch(size -> size <= 0)) {
        throw options.invalid(ANCHORS, "%s pairs of width and height".formatted(anchorCount));
      }
      anchors = toAnchors(sizes);
    } else if (options.get(ANCHORS).equals("kmeans") && !boxes.isEmpty()) {
      anchors = KMeans.clusterAnchors(boxes, anchorCount);
    } else {
      anchors = levels.stream().flatMap(AnchorGenerator::getCocoAnchors).toList();
    }
    return anchors.stream().gather(Gatherers.windowFixed(ANCHORS_PER_CELL)).toList();
  }

  /// A level outside P3 to P5 uses the nearest level's anchors, scaled to its stride.
  private static Stream<Anchor> getCocoAnchors(Level level) {
    int nearestLevel = Math.clamp(level.number(), 3, 5);
    double scaleFactor = Math.pow(2, level.number() - nearestLevel);
    return COCO_ANCHORS.stream()
        .skip(ANCHORS_PER_CELL * (nearestLevel - 3L))
        .limit(ANCHORS_PER_CELL)
        .map(anchor -> new Anchor(scaleFactor * anchor.width(), scaleFactor * anchor.height()));
  }

  private static List<Anchor> toAnchors(List<? extends Number> sizes) {
    return IntStream.range(0, sizes.size() / 2)
        .mapToObj(
            i -> new Anchor(sizes.get(2 * i).doubleValue(), sizes.get(2 * i + 1).doubleValue()))
        .toList();
  }
}
