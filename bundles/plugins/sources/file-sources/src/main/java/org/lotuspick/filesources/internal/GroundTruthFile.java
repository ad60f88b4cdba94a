package org.lotuspick.filesources.internal;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.camera.GroundTruth;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.data.KeyholePolygon;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;

/// `truth/NAME.json`: fruit-stalk pairs, centerlines and distractors. An instance is referenced by
/// a point on its mask, which stays valid when an annotation tool reorders the label rows.
final class GroundTruthFile {
  private GroundTruthFile() {}

  /// Returns `labels` with the pairs and distractors in `file`, or unchanged if it does not exist.
  static GroundTruth readGroundTruth(Path file, GroundTruth labels, Image image) {
    return Files.exists(file)
        ? JsonFiles.readObject(file, options -> parse(options, labels, image))
        : labels;
  }

  private static GroundTruth parse(Options options, GroundTruth labels, Image image) {
    var pairs = JsonFiles.readList(options, "pairs", pair -> readPair(pair, labels.instances()));
    var distractors = JsonFiles.readList(options, "decoys", item -> readDistractor(item, image));
    return new GroundTruth(
        labels.classes(), labels.instances(), pairs, distractors == null ? List.of() : distractors);
  }

  static void writeGroundTruth(Path file, GroundTruth groundTruth) {
    Map<String, Object> json = new LinkedHashMap<>();
    if (groundTruth.pairs() != null) {
      json.put("pairs", pairsToJson(groundTruth.pairs(), groundTruth.instances()));
    }
    if (!groundTruth.distractors().isEmpty()) {
      json.put(
          "decoys",
          groundTruth.distractors().stream()
              .filter(distractor -> distractor.mask() != null && !distractor.mask().isEmpty())
              .map(GroundTruthFile::distractorToJson)
              .toList());
    }
    if (!json.isEmpty()) {
      AtomicFile.write(file, JsonFiles.MAPPER.writeValueAsString(json) + "\n");
    }
  }

  private static int readInstanceIndex(Options pairOptions, String key, List<Instance> instances) {
    List<Double> point = JsonFiles.readNumbers(pairOptions, key, 2);
    return findInstanceAt((int) Math.floor(point.get(0)), (int) Math.floor(point.get(1)), instances)
        .orElseThrow(() -> pairOptions.invalid(key, "a point on a labeled instance"));
  }

  /// Returns the index of the smallest instance whose mask contains the pixel (`x`, `y`).
  private static Optional<Integer> findInstanceAt(int x, int y, List<Instance> instances) {
    return IntStream.range(0, instances.size())
        .boxed()
        .filter(i ->
            Optional.ofNullable(instances.get(i).mask())
                .filter(mask -> mask.contains(x, y))
                .isPresent())
        .min(Comparator.comparingLong(i -> requireNonNull(instances.get(i).mask()).computeArea()));
  }

  private static GroundTruth.FruitStalkIndexPair readPair(
      Options pairOptions, List<Instance> instances) {
    int fruitIndex = readInstanceIndex(pairOptions, "fruit", instances);
    int stalkIndex = readInstanceIndex(pairOptions, "stalk", instances);
    List<Double> coordinates = pairOptions.numbers("centreLine", List.of());
    if (coordinates.size() % 3 != 0) {
      throw pairOptions.invalid("centreLine", "a list of [x, y, z] in meters");
    }
    return new GroundTruth.FruitStalkIndexPair(
        fruitIndex, stalkIndex, JsonFiles.toVectors(coordinates));
  }

  private static Instance readDistractor(Options options, Image image) {
    double[] polygon =
        options.numbers("outline", List.of()).stream().mapToDouble(Double::doubleValue).toArray();
    if (polygon.length < 6
        || polygon.length % 2 != 0
        || Arrays.stream(polygon)
            .anyMatch(value -> value < -1 || value > Math.max(image.width(), image.height()) + 1)) {
      throw options.invalid("outline", "x and y of three or more vertices inside the image");
    }
    Mask mask = Region.fromPolygon(polygon).toMask(image.width(), image.height());
    return new Instance(options.text("class"), 1, mask.computeBounds(), mask);
  }

  private static Map<String, Object> distractorToJson(Instance distractor) {
    double[] polygon = KeyholePolygon.of(requireNonNull(distractor.mask()));
    int[] contourCoordinates = Arrays.stream(polygon).mapToInt(value -> (int) value).toArray();
    return new TreeMap<>(Map.of("class", distractor.className(), "outline", contourCoordinates));
  }

  /// Omits a pair whose fruit or stalk has no pixel that identifies it.
  private static List<Object> pairsToJson(
      List<GroundTruth.FruitStalkIndexPair> pairs, List<Instance> instances) {
    List<Object> items = new ArrayList<>();
    for (GroundTruth.FruitStalkIndexPair pair : pairs) {
      Map<String, Object> json = new LinkedHashMap<>();
      findPointOnInstance(pair.fruitIndex(), instances).ifPresent(xy -> json.put("fruit", xy));
      findPointOnInstance(pair.stalkIndex(), instances).ifPresent(xy -> json.put("stalk", xy));
      if (json.size() == 2) {
        json.put("centreLine", pair.centerline().stream().map(Vector3::toList).toList());
        items.add(json);
      }
    }
    return items;
  }

  private static Optional<List<Double>> findPointOnInstance(
      int instanceIndex, List<Instance> instances) {
    List<List<Double>> points = new ArrayList<>();
    Mask mask = instances.get(instanceIndex).mask();
    if (mask != null) {
      mask.forEachRun((y, x1, x2) ->
          IntStream.of((x1 + x2) / 2, x1, x2 - 1)
              .filter(x -> findInstanceAt(x, y, instances).equals(Optional.of(instanceIndex)))
              .findFirst()
              .ifPresent(x -> points.add(List.of(x + 0.5, y + 0.5))));
    }
    return points.stream().skip(points.size() / 2).findFirst();
  }
}
