package org.lotuspick.pond.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.lotuspick.api.camera.GroundTruth;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.pond.internal.render.PinholeCamera;
import org.lotuspick.pond.internal.render.RenderBuffers;
import org.lotuspick.pond.internal.scene.Pod;
import org.lotuspick.pond.internal.scene.PondScene;
import org.lotuspick.pond.internal.scene.Ripeness;

/// Generates the ground truth of a rendered pond scene for one set of classes.
enum GroundTruthGenerator {
  PODS("pod"),
  BERRIES("berry"),
  RIPENESS("green", "half-ripe", "ripe");

  /// An object is not labeled if its estimated visible fraction is below this threshold.
  private static final double MIN_VISIBLE_FRACTION = 0.15;

  private static final String STALK_CLASS_NAME = "stalk";

  @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
  private final List<String> classNames;

  GroundTruthGenerator(String... fruitClassNames) {
    classNames = Stream.concat(Stream.of(fruitClassNames), Stream.of(STALK_CLASS_NAME)).toList();
  }

  GroundTruth generateGroundTruth(PondScene scene, PinholeCamera camera, RenderBuffers buffers) {
    Map<Integer, Mask> masksByObjectId = buffers.computeMasks();
    List<Instance> instances = new ArrayList<>();
    List<GroundTruth.FruitStalkIndexPair> pairs = new ArrayList<>();
    List<Instance> distractors = new ArrayList<>();
    for (Pod pod : scene.pods()) {
      double pixelsPerMeter = camera.focalLength() / camera.toCameraFrame(pod.center()).z();
      double diameterPixels = pod.diameter() * pixelsPerMeter;
      Mask podMask = masksByObjectId.get(pod.getPodObjectId());
      Mask neckMask = masksByObjectId.get(pod.getNeckObjectId());
      // Without a visible pod, a pod's stalk is indistinguishable from other stalks.
      if (podMask == null
          || podMask.computeArea() < MIN_VISIBLE_FRACTION * 0.6 * diameterPixels * diameterPixels) {
        continue;
      }
      if (pod.ripeness() == Ripeness.UNRIPE) {
        distractors.add(createInstance("unripe-pod", podMask));
        continue;
      }
      int classIndex = this == RIPENESS ? Ripeness.LABELED_STAGES.indexOf(pod.ripeness()) : 0;
      instances.add(createInstance(classNames.get(classIndex), podMask));
      List<Vector3> centerline = pod.stalk().neck().stream().map(camera::toCameraFrame).toList();
      double neckArea =
          2 * pod.stalk().radius() * centerline.getFirst().distanceTo(centerline.getLast());
      if (neckMask != null
          && neckMask.computeArea()
              >= MIN_VISIBLE_FRACTION * neckArea * pixelsPerMeter * pixelsPerMeter) {
        instances.add(createInstance(STALK_CLASS_NAME, neckMask));
        pairs.add(
            new GroundTruth.FruitStalkIndexPair(
                instances.size() - 2, instances.size() - 1, centerline));
      }
    }
    masksByObjectId.forEach((objectId, mask) -> {
      if (objectId >= PondScene.FIRST_LEAF_STALK_ID) {
        distractors.add(createInstance("leaf-stalk", mask));
      }
    });
    return new GroundTruth(classNames, instances, pairs, distractors);
  }

  private static Instance createInstance(String className, Mask mask) {
    return new Instance(className, 1, mask.computeBounds(), mask);
  }
}
