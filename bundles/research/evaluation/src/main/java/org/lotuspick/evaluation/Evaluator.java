package org.lotuspick.evaluation;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.ClassNames;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.data.DownscaledImages;
import org.lotuspick.support.Concurrency;

/// Evaluates a model or a results file against labeled images.
public final class Evaluator {
  /// COCO's limit on evaluated detections per class and image.
  private static final int COCO_MAX_DETECTIONS = 100;

  private final List<String> classes;
  private final List<Example> examples;
  private final @Nullable Integer maxDetections;

  /// @param classes the class names of the dataset, indexed by its labels
  /// @param maxDetections the limit per class and image. Null selects COCO's limit, or no limit for
  ///   tiled inference, whose images may contain many more objects
  public Evaluator(List<String> classes, List<Example> examples, @Nullable Integer maxDetections) {
    if (maxDetections != null && maxDetections < 1) {
      throw new BadInputException("--max-detections must be at least 1, not " + maxDetections);
    }
    this.classes = classes;
    this.examples = examples;
    this.maxDetections = maxDetections;
  }

  /// Like the other overload, but reads the images from their files.
  ///
  /// @param inputSize the longer dimension of the network input, in pixels
  public ErrorAnalysis analyzeErrors(Detector detector, int inputSize, Progress progress) {
    // Box IoU is scale-invariant; masks are evaluated at the original image resolution.
    int decodeSize = detector.hasMasks() || detector.tileSize() > 0 ? 0 : inputSize;
    try (var downscaledImages = DownscaledImages.createWithoutCache(examples, decodeSize)) {
      return new Evaluator(classes, downscaledImages.getExamples(), maxDetections)
          .analyzeErrors(detector, downscaledImages::readImage, progress);
    }
  }

  /// Runs `detector` on the calling thread while worker threads decode the next batch. Classes are
  /// matched by name.
  ///
  /// @param imageLoader returns the image for an example index
  public ErrorAnalysis analyzeErrors(
      Detector detector, IntFunction<Image> imageLoader, Progress progress) {
    ErrorAnalyzer analyzer = new ErrorAnalyzer(classes, examples);
    MetricsAccumulator accumulator =
        createAccumulator(
            detector.hasMasks(), detector.tileSize() > 0 ? Integer.MAX_VALUE : COCO_MAX_DETECTIONS);
    checkClasses(detector.classNames(), progress);
    int batchSize = detector.getPreferredBatchSize();
    try (ExecutorService decoderPool = Executors.newFixedThreadPool(batchSize)) {
      IntFunction<List<CompletableFuture<Image>>> submitBatch =
          startIndex ->
              IntStream.range(startIndex, Math.min(startIndex + batchSize, examples.size()))
                  .mapToObj(
                      i -> CompletableFuture.supplyAsync(() -> imageLoader.apply(i), decoderPool))
                  .toList();
      List<CompletableFuture<Image>> nextBatch = submitBatch.apply(0);
      int imageIndex = 0;
      while (imageIndex < examples.size()) {
        List<Image> images =
            nextBatch.stream()
                .map(future -> Concurrency.awaitFuture(future, "evaluation"))
                .toList();
        nextBatch = submitBatch.apply(imageIndex + images.size());
        for (List<Instance> instances : detector.detectBatch(images)) {
          accumulator.addImage(
              examples.get(imageIndex), instances.stream().map(ScoredDetection::of).toList());
          analyzer.addImage(examples.get(imageIndex), instances);
          progress.advance("scoring", ++imageIndex, examples.size(), "");
        }
      }
    }
    return analyzer.buildAnalysis(accumulator);
  }

  /// Evaluates a file in COCO results format. An `image_id` is the file stem of an image, as a
  /// string or a number, and a `category_id` is an index into `classes`.
  ///
  /// @param cocoIds the dataset's COCO image and category IDs, which take precedence if present
  public EvaluationMetrics evaluateResults(Path resultsFile, Map<Path, Dataset.Ids> cocoIds) {
    return accumulateResultMetrics(resultsFile, cocoIds, (_, _) -> {}).computeMetrics();
  }

  /// Like [#evaluateResults], and also collects the error analysis for a report.
  public ErrorAnalysis analyzeResultErrors(Path resultsFile, Map<Path, Dataset.Ids> cocoIds) {
    ErrorAnalyzer analyzer = new ErrorAnalyzer(classes, examples);
    return analyzer.buildAnalysis(
        accumulateResultMetrics(resultsFile, cocoIds, analyzer::addImage));
  }

  /// Returns at most `maxCount` evenly spaced elements of `examples`.
  public static <T> List<T> sampleEvenly(List<T> examples, int maxCount) {
    int sampleCount = Math.min(maxCount, examples.size());
    return IntStream.range(0, sampleCount)
        .mapToObj(i -> examples.get((int) ((i + 0.5) * examples.size() / sampleCount)))
        .toList();
  }

  private MetricsAccumulator accumulateResultMetrics(
      Path resultsFile,
      Map<Path, Dataset.Ids> cocoIds,
      BiConsumer<Example, List<Instance>> detectionCallback) {
    List<List<ScoredDetection>> detections =
        new CocoResultsReader(classes, examples, cocoIds).read(resultsFile);
    boolean hasMasks =
        detections.stream()
            .flatMap(List::stream)
            .anyMatch(detection -> detection.maskGeometry() != null);
    MetricsAccumulator accumulator = createAccumulator(hasMasks, COCO_MAX_DETECTIONS);
    for (int i = 0; i < examples.size(); i++) {
      accumulator.addImage(examples.get(i), detections.get(i));
      detectionCallback.accept(
          examples.get(i),
          detections.get(i).stream()
              .filter(detection -> detection.score() >= DetectionMatch.CONFIDENCE_THRESHOLD)
              .map(ScoredDetection::toInstance)
              .toList());
    }
    return accumulator;
  }

  private MetricsAccumulator createAccumulator(boolean hasMasks, int defaultMaxDetections) {
    return new MetricsAccumulator(
        classes, examples, hasMasks, maxDetections == null ? defaultMaxDetections : maxDetections);
  }

  private void checkClasses(List<String> modelClasses, Progress progress) {
    List<String> missingClasses =
        classes.stream().filter(name -> ClassNames.findIndex(modelClasses, name) < 0).toList();
    if (missingClasses.size() == classes.size()) {
      throw new BadInputException(
          "the model has none of the dataset's classes (%s); it has %s"
              .formatted(String.join(", ", classes), String.join(", ", modelClasses)));
    }
    if (!missingClasses.isEmpty()) {
      progress.note(
          "classes missing from the model, whose metrics are 0: "
              + String.join(", ", missingClasses));
    }
  }
}
