package org.lotuspick.evaluation;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.camera.GroundTruth;
import org.lotuspick.api.data.ClassNames;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;

/// A ground truth label and its matched detection; either may be absent.
///
/// @param label null for a detection on the background
/// @param detection null for an undetected label
public record DetectionMatch(@Nullable Instance label, @Nullable Instance detection) {
  /// The minimum score of a detection that is matched.
  public static final double CONFIDENCE_THRESHOLD = 0.25;

  private static final double IOU_THRESHOLD = 0.5;

  /// Greedily matches the detections of one image to its labels by descending score, first within a
  /// class and then across classes. Uses mask IoU if both have a mask, otherwise box IoU.
  ///
  /// @param classes the class names of the dataset; detections of other classes are ignored, and
  ///   the rest are normalized to these names
  public static List<DetectionMatch> matchDetections(
      Example example, List<String> classes, List<Instance> detections) {
    List<Instance> unmatchedLabels = new ArrayList<>(GroundTruth.of(example, classes).instances());
    List<DetectionMatch> matches = new ArrayList<>();
    List<Instance> unmatchedDetections = new ArrayList<>();
    for (Instance detection : filterDetections(classes, detections)) {
      Predicate<Instance> hasSameClass = label -> label.className().equals(detection.className());
      Instance matchedLabel = removeBestMatch(unmatchedLabels, detection, hasSameClass);
      if (matchedLabel != null) {
        matches.add(new DetectionMatch(matchedLabel, detection));
      } else if (!matchesIgnoreRegion(detection, example, classes)) {
        unmatchedDetections.add(detection);
      }
    }
    for (Instance detection : unmatchedDetections) {
      matches.add(
          new DetectionMatch(removeBestMatch(unmatchedLabels, detection, _ -> true), detection));
    }
    unmatchedLabels.forEach(label -> matches.add(new DetectionMatch(label, null)));
    return matches;
  }

  /// Whether a label is matched to a detection of the same class.
  public boolean isTruePositive() {
    return label != null && detection != null && label.className().equals(detection.className());
  }

  /// A detection on a crowd, a difficult object or a void region is ignored.
  private static boolean matchesIgnoreRegion(
      Instance detection, Example example, List<String> classes) {
    return example.ignored().stream()
        .filter(label ->
            label.kind() == Label.Kind.VOID
                || classes.get(label.classIndex()).equals(detection.className()))
        .map(label ->
            label.region() == null
                ? IouGeometry.of(label.box())
                : IouGeometry.of(label.region().toMask(example.width(), example.height())))
        .anyMatch(region -> {
          Mask mask = detection.mask();
          var geometry = mask == null ? IouGeometry.of(detection.box()) : IouGeometry.of(mask);
          return geometry.computeIntersection(region) > IOU_THRESHOLD * geometry.getArea();
        });
  }

  private static List<Instance> filterDetections(List<String> classes, List<Instance> detections) {
    List<Instance> filteredDetections = new ArrayList<>();
    for (Instance detection : detections) {
      int classIndex =
          detection.score() < CONFIDENCE_THRESHOLD
              ? -1
              : ClassNames.findIndex(classes, detection.className());
      if (classIndex >= 0) {
        filteredDetections.add(
            new Instance(
                classes.get(classIndex), detection.score(), detection.box(), detection.mask()));
      }
    }
    filteredDetections.sort(Comparator.comparingDouble(Instance::score).reversed());
    return filteredDetections;
  }

  private static @Nullable Instance removeBestMatch(
      List<Instance> unmatchedLabels, Instance detection, Predicate<Instance> labelFilter) {
    Optional<Instance> bestLabel =
        unmatchedLabels.stream()
            .filter(
                label -> labelFilter.test(label) && computeIou(label, detection) >= IOU_THRESHOLD)
            .max(Comparator.comparingDouble(label -> computeIou(label, detection)));
    bestLabel.ifPresent(unmatchedLabels::remove);
    return bestLabel.orElse(null);
  }

  private static double computeIou(Instance label, Instance detection) {
    double boxIou = label.box().iou(detection.box());
    return boxIou == 0 || label.mask() == null || detection.mask() == null
        ? boxIou
        : label.mask().computeIou(detection.mask());
  }
}
