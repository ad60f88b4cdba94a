package org.lotuspick.localizationevaluation;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.camera.GroundTruth;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.localization.LocalizationStrategy;
import org.lotuspick.localization.PickClasses;
import org.lotuspick.localization.SourceFactory;
import org.lotuspick.localization.TargetLocalizer;

/// Evaluates several localization strategies on the same instances of the same frames.
///
/// @param fruitClasses with `stalkClass`, selects the classes as in [PickClasses#resolve]
public record StrategyEvaluator(
    PluginRegistry registry,
    SourceFactory sourceFactory,
    List<LocalizationStrategy> strategies,
    List<String> fruitClasses,
    @Nullable String stalkClass) {
  /// The strategy that is evaluated as published, without target validation.
  private static final String BASELINE_STRATEGY = "paper";

  /// Whether `dataset` is an RGB-D directory with ground truth fruit-stalk pairs.
  public static boolean hasGroundTruth(Dataset dataset) {
    return Files.isDirectory(getDatasetDirectory(dataset).resolve("truth"));
  }

  /// Returns the metrics by strategy name, over the `examples` that have ground truth pairs.
  ///
  /// @param detector null to use the ground truth masks
  public Map<String, StrategyMetrics> evaluateStrategies(
      Dataset dataset, List<Example> examples, @Nullable Detector detector, Progress progress)
      throws InterruptedException {
    if (!hasGroundTruth(dataset)) {
      throw new BadInputException(
          getDatasetDirectory(dataset)
              + ": strategy evaluation requires an RGB-D directory with truth/");
    }
    PickClasses groundTruthClasses =
        PickClasses.resolve(dataset.classes(), fruitClasses, stalkClass);
    PickClasses pickClasses =
        detector == null
            ? groundTruthClasses
            : PickClasses.resolve(detector.classNames(), fruitClasses, stalkClass);
    Map<LocalizationStrategy, StrategyMetricsAccumulator> accumulators = new LinkedHashMap<>();
    strategies.forEach(strategy ->
        accumulators.put(
            strategy, new StrategyMetricsAccumulator(groundTruthClasses.fruitClasses())));

    TargetLocalizer localizer = new TargetLocalizer(registry);
    TargetLocalizer baselineLocalizer = TargetLocalizer.createWithoutValidation(registry);
    AtomicInteger processedCount = new AtomicInteger();

    int imageCount = (int) examples.stream().map(Example::image).distinct().count();
    AtomicInteger skippedCount = new AtomicInteger(imageCount);
    RgbdFrames.forEachFrame(
        sourceFactory,
        getDatasetDirectory(dataset),
        examples,
        (frame, _) -> {
          GroundTruth groundTruth = frame.truth();
          if (groundTruth != null && groundTruth.pairs() != null) {
            List<Instance> instances =
                detector == null ? groundTruth.instances() : detector.detect(frame.colour());
            accumulators.forEach((strategy, accumulator) ->
                accumulator.addFrame(
                    groundTruth,
                    (strategy.getName().equals(BASELINE_STRATEGY) ? baselineLocalizer : localizer)
                        .localizeTargets(frame, instances, pickClasses, strategy)));
            skippedCount.decrementAndGet();
          }
          progress.advance("scoring strategies", processedCount.incrementAndGet(), imageCount, "");
        });
    if (skippedCount.get() > 0) {
      progress.note(
          "images without ground truth pairs, excluded from the strategy metrics: " + skippedCount);
    }
    Map<String, StrategyMetrics> metricsByStrategy = new LinkedHashMap<>();
    accumulators.forEach((strategy, accumulator) ->
        metricsByStrategy.put(strategy.getName(), accumulator.computeMetrics()));
    return metricsByStrategy;
  }

  private static Path getDatasetDirectory(Dataset dataset) {
    Path source = dataset.source();
    return Files.isDirectory(source)
        ? source
        : requireNonNull(RgbdFrames.normalizePath(source).getParent());
  }
}
