package org.lotuspick.evaluation;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.ClassNames;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.evaluation.CocoMatcher.GroundTruthObject;
import org.lotuspick.support.geometry.ObjectSizeThresholds;

/// Accumulates detections image by image. It retains match results and scores, but no masks.
final class MetricsAccumulator {
  private final List<String> classes;
  private final Map<String, Integer> classIndexByName = new HashMap<>();
  private final MatchAccumulator boxMatches;
  private final @Nullable MatchAccumulator maskMatches;
  private final long[] intersectionPixels;
  private final long[] unionPixels;
  private final int maxDetections;
  private int imageCount;

  /// @param examples all examples that will be accumulated
  MetricsAccumulator(
      List<String> classes,
      List<Example> examples,
      boolean detectionsHaveMasks,
      int maxDetections) {
    List<Label> labels = examples.stream().flatMap(example -> example.labels().stream()).toList();
    if (labels.isEmpty()) {
      throw new BadInputException(
          "none of the %d evaluation images has a labeled object".formatted(examples.size()));
    }
    boolean labelsHaveMasks = labels.stream().anyMatch(label -> label.region() != null);
    this.classes = classes;
    this.maxDetections = maxDetections;
    this.boxMatches = new MatchAccumulator(classes, ObjectSizeThresholds.BOXES);
    this.maskMatches =
        detectionsHaveMasks && labelsHaveMasks
            ? new MatchAccumulator(classes, ObjectSizeThresholds.MASKS)
            : null;
    this.intersectionPixels = new long[classes.size()];
    this.unionPixels = new long[classes.size()];
  }

  /// Ignores `detections` of classes that are not in the dataset.
  void addImage(Example example, List<ScoredDetection> detections) {
    imageCount++;
    Map<Integer, List<ScoredDetection>> detectionsByClass =
        detections.stream()
            .sorted(Comparator.comparingDouble(ScoredDetection::score).reversed())
            .collect(Collectors.groupingBy(detection -> findClassIndex(detection.className())));
    Map<Integer, List<Label>> labelsByClass =
        example.marks().stream().collect(Collectors.groupingBy(Label::classIndex));
    List<Label> voidLabels = labelsByClass.getOrDefault(Label.NO_CLASS, List.of());
    for (int i = 0; i < classes.size(); i++) {
      if (detectionsByClass.containsKey(i) || labelsByClass.containsKey(i)) {
        List<Label> classLabels =
            Stream.concat(labelsByClass.getOrDefault(i, List.of()).stream(), voidLabels.stream())
                .toList();
        addClassDetections(example, i, classLabels, detectionsByClass.getOrDefault(i, List.of()));
      }
    }
  }

  EvaluationMetrics computeMetrics() {
    if (maskMatches == null) {
      return new EvaluationMetrics(imageCount, boxMatches.computeMetrics(), null, null, Map.of());
    }
    EvaluationMetrics.AggregateMetrics maskMetrics = maskMatches.computeMetrics();
    Map<String, Double> pixelIou = new LinkedHashMap<>();
    for (String name : maskMetrics.classes().keySet()) {
      int i = classes.indexOf(name);
      pixelIou.put(name, (double) intersectionPixels[i] / Math.max(1, unionPixels[i]));
    }
    double miou = pixelIou.values().stream().mapToDouble(Double::doubleValue).average().orElse(0);
    return new EvaluationMetrics(
        imageCount, boxMatches.computeMetrics(), maskMetrics, miou, pixelIou);
  }

  /// See [ErrorAnalysis#curves].
  Map<String, Map<String, List<Double>>> computeCurves() {
    return new TreeMap<>(
        maskMatches == null
            ? Map.of("box", boxMatches.computeCurves())
            : Map.of("box", boxMatches.computeCurves(), "mask", maskMatches.computeCurves()));
  }

  private int findClassIndex(String className) {
    return classIndexByName.computeIfAbsent(className, name -> ClassNames.findIndex(classes, name));
  }

  private void addClassDetections(
      Example example, int classIndex, List<Label> labels, List<ScoredDetection> detections) {
    List<ScoredDetection> topDetections =
        detections.subList(0, Math.min(detections.size(), maxDetections));
    double[] scores = topDetections.stream().mapToDouble(ScoredDetection::score).toArray();
    double imageArea = (double) example.width() * example.height();
    var groundTruthBoxes =
        labels.stream().map(label -> createBoxGroundTruth(label, example)).toList();
    var detectedBoxes =
        topDetections.stream().map(detection -> IouGeometry.of(detection.box())).toList();
    boxMatches.addMatches(
        classIndex, new CocoMatcher(groundTruthBoxes, detectedBoxes, scores), imageArea);
    if (maskMatches != null) {
      var groundTruthMasks =
          labels.stream().map(label -> createMaskGroundTruth(label, example)).toList();
      var detectedMasks = topDetections.stream().map(ScoredDetection::getMaskOrEmpty).toList();
      maskMatches.addMatches(
          classIndex, new CocoMatcher(groundTruthMasks, detectedMasks, scores), imageArea);
      if (labels.stream()
          .noneMatch(label -> label.kind() == Label.Kind.OBJECT && label.region() == null)) {
        accumulatePixelIou(classIndex, groundTruthMasks, detections);
      }
    }
  }

  /// Pixel IoU includes only detections that reach the default confidence threshold.
  private void accumulatePixelIou(
      int classIndex, List<GroundTruthObject> groundTruths, List<ScoredDetection> detections) {
    Mask objectMask = mergeMasks(groundTruths.stream().filter(GroundTruthObject::isRegularObject));
    Mask annotatedMask = mergeMasks(groundTruths.stream());
    Mask detectedMask =
        Mask.computeUnion(
            detections.stream()
                .takeWhile(detection -> detection.score() >= DetectionMatch.CONFIDENCE_THRESHOLD)
                .map(detection -> requireNonNull(detection.getMaskOrEmpty().getMask()))
                .toList());
    intersectionPixels[classIndex] += objectMask.computeIntersectionArea(detectedMask);
    // A detected pixel is a false positive only outside all labels, including ignored ones.
    unionPixels[classIndex] +=
        objectMask.computeArea()
            + detectedMask.computeArea()
            - annotatedMask.computeIntersectionArea(detectedMask);
  }

  private static Mask mergeMasks(Stream<GroundTruthObject> groundTruths) {
    return Mask.computeUnion(
        groundTruths.map(groundTruth -> requireNonNull(groundTruth.geometry().getMask())).toList());
  }

  /// A void region may be non-convex, so its bounding box would suppress false positives.
  private static GroundTruthObject createBoxGroundTruth(Label label, Example example) {
    return label.kind() == Label.Kind.VOID
        ? createMaskGroundTruth(label, example)
        : new GroundTruthObject(IouGeometry.of(label.box()), label.kind());
  }

  /// A box-only label has no ground truth mask, so its box is treated as a crowd region.
  private static GroundTruthObject createMaskGroundTruth(Label label, Example example) {
    Region region = label.region();
    Region maskRegion = region == null ? Region.of(label.box()) : region;
    return new GroundTruthObject(
        IouGeometry.of(maskRegion.toMask(example.width(), example.height())),
        region == null ? Label.Kind.CROWD : label.kind());
  }
}
