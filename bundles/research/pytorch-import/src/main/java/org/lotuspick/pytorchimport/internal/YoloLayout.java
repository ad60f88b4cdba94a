package org.lotuspick.pytorchimport.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/// The top-level layers of a stock network, which a checkpoint names by index.
enum YoloLayout {
  YOLOV5(
      "neck.p5.reduce",
      "Upsample",
      "Concat [-1, 6]",
      "neck.p4.merge",
      "neck.p4.reduce",
      "Upsample",
      "Concat [-1, 4]",
      "neck.p3.merge",
      "neck.p4.down",
      "Concat [-1, 14]",
      "neck.p4.fuse",
      "neck.p5.down",
      "Concat [-1, 10]",
      "neck.p5.fuse",
      "head [17, 20, 23]"),
  YOLOV8(
      "Upsample",
      "Concat [-1, 6]",
      "neck.p4.merge",
      "Upsample",
      "Concat [-1, 4]",
      "neck.p3.merge",
      "neck.p4.down",
      "Concat [-1, 12]",
      "neck.p4.fuse",
      "neck.p5.down",
      "Concat [-1, 9]",
      "neck.p5.fuse",
      "head [15, 18, 21]"),
  /// Also YOLO26.
  YOLO11(
      "backbone.p5.context",
      "Upsample",
      "Concat [-1, 6]",
      "neck.p4.merge",
      "Upsample",
      "Concat [-1, 4]",
      "neck.p3.merge",
      "neck.p4.down",
      "Concat [-1, 13]",
      "neck.p4.fuse",
      "neck.p5.down",
      "Concat [-1, 10]",
      "neck.p5.fuse",
      "head [16, 19, 22]");

  /// @param name our module path, or the type of a layer without weights
  /// @param inputs the indices of the layers that it reads, where -1 is its predecessor
  record Layer(String name, String inputs) {
    boolean hasWeights() {
      return Character.isLowerCase(name.charAt(0));
    }
  }

  @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
  private final List<Layer> layers;

  /// @param layersAfterPool each layer's name, followed by its inputs unless they are -1
  YoloLayout(String... layersAfterPool) {
    List<String> descriptions = new ArrayList<>(List.of("backbone.stem"));
    for (int levelNumber = 2; levelNumber <= 5; levelNumber++) {
      descriptions.add("backbone.p" + levelNumber + ".down");
      descriptions.add("backbone.p" + levelNumber + ".stage");
    }
    descriptions.add("backbone.p5.pool");
    descriptions.addAll(List.of(layersAfterPool));
    layers =
        descriptions.stream()
            .map(description -> description.split(" ", 2))
            .map(fields -> new Layer(fields[0], fields.length == 1 ? "-1" : fields[1]))
            .toList();
  }

  /// The layout whose stage block is among `layerTypes`.
  static YoloLayout detectLayout(List<String> layerTypes) {
    return layerTypes.contains("C3k2") ? YOLO11 : layerTypes.contains("C2f") ? YOLOV8 : YOLOV5;
  }

  Optional<Layer> findLayer(int layerIndex) {
    return layerIndex < layers.size() ? Optional.of(layers.get(layerIndex)) : Optional.empty();
  }
}
