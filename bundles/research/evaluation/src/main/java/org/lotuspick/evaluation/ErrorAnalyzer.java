package org.lotuspick.evaluation;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.evaluation.ErrorAnalysis.ConfusionMatrixEntry;

/// Accumulates detections image by image, and retains masks only for the thumbnail images.
final class ErrorAnalyzer {
  private static final int WORST_IMAGE_COUNT = 6;
  private static final int SAMPLE_IMAGE_COUNT = 3;

  private record ImageMatches(Example example, List<DetectionMatch> matches) {
    long countErrors() {
      return matches.stream().filter(match -> !match.isTruePositive()).count();
    }
  }

  private record ConfusionKey(@Nullable String trueClass, @Nullable String predictedClass) {}

  private final List<String> classes;
  private final Set<Path> samplePaths;
  private final Map<ConfusionKey, Integer> confusionCounts = new LinkedHashMap<>();
  private final List<ImageMatches> worstImages = new ArrayList<>();
  private final List<ImageMatches> sampleImages = new ArrayList<>();

  /// @param examples all examples that will be passed to [#addImage]
  ErrorAnalyzer(List<String> classes, List<Example> examples) {
    this.classes = classes;
    List<Example> labeledExamples =
        examples.stream().filter(example -> !example.labels().isEmpty()).toList();
    samplePaths =
        Evaluator.sampleEvenly(labeledExamples, SAMPLE_IMAGE_COUNT).stream()
            .map(Example::image)
            .collect(Collectors.toSet());
  }

  void addImage(Example example, List<Instance> detections) {
    ImageMatches imageMatches =
        new ImageMatches(example, DetectionMatch.matchDetections(example, classes, detections));
    for (DetectionMatch match : imageMatches.matches) {
      var key = new ConfusionKey(getClassName(match.label()), getClassName(match.detection()));
      confusionCounts.merge(key, 1, Integer::sum);
    }
    if (samplePaths.contains(example.image())) {
      sampleImages.add(imageMatches);
    }
    if (imageMatches.countErrors() > 0) {
      worstImages.add(imageMatches);
      worstImages.sort(Comparator.comparingLong(ImageMatches::countErrors).reversed());
      if (worstImages.size() > WORST_IMAGE_COUNT) {
        worstImages.removeLast();
      }
    }
  }

  ErrorAnalysis buildAnalysis(MetricsAccumulator accumulator) {
    List<ConfusionMatrixEntry> entries = new ArrayList<>();
    confusionCounts.forEach((key, confusionCount) ->
        entries.add(new ConfusionMatrixEntry(key.trueClass, key.predictedClass, confusionCount)));
    return new ErrorAnalysis(
        accumulator.computeMetrics(),
        accumulator.computeCurves(),
        entries,
        createThumbnails(worstImages),
        createThumbnails(sampleImages));
  }

  private static List<Thumbnail> createThumbnails(List<ImageMatches> images) {
    return images.stream().map(image -> Thumbnail.of(image.example, image.matches)).toList();
  }

  private static @Nullable String getClassName(@Nullable Instance instance) {
    return instance == null ? null : instance.className();
  }
}
