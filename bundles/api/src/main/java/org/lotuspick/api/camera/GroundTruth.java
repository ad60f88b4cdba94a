package org.lotuspick.api.camera;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;

/// The ground truth of a labeled or simulated frame.
///
/// @param classes all class names of the stream, in the order of their indices in label files
/// @param instances the labeled objects, each with the mask of its visible pixels
/// @param pairs the fruit-stalk associations; null if not annotated
/// @param distractors intentionally unlabeled objects that must not be picked, with masks and class
///   names such as `unripe-pod` or `leaf-stalk`
public record GroundTruth(
    List<String> classes,
    List<Instance> instances,
    @Nullable List<FruitStalkIndexPair> pairs,
    List<Instance> distractors) {
  /// Converts the labels of `example`, which have no fruit-stalk pairs.
  public static GroundTruth of(Example example, List<String> classes) {
    List<Instance> instances = new ArrayList<>();
    for (Label label : example.labels()) {
      Mask mask =
          label.region() == null ? null : label.region().toMask(example.width(), example.height());
      instances.add(new Instance(classes.get(label.classIndex()), 1, label.box(), mask));
    }
    return new GroundTruth(classes, List.copyOf(instances), null, List.of());
  }

  /// A fruit and its stalk, as indices into `instances`.
  ///
  /// @param centerline the stalk's axis starting at the fruit, in the color camera's frame; or one
  ///   measured grasp point; or empty
  public record FruitStalkIndexPair(int fruitIndex, int stalkIndex, List<Vector3> centerline) {}
}
