package org.lotuspick.training.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Augmentation;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.engine.Gpu;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.PluginNotFoundException;
import org.lotuspick.data.SampleLoader;
import org.lotuspick.data.internal.DefaultDatasetLoader;
import org.lotuspick.it.SyntheticData;
import org.lotuspick.it.networks.ModelFixtures;
import org.lotuspick.recipe.TrainableModel;
import org.lotuspick.testkit.TestParts;

/// Is in `it-tests` rather than in the bundle because it needs the plug-ins.
class DataLoaderTest {
  @TempDir Path directory;

  @Test
  void loadsSameBatchesForAnyWorkerCount() {
    TrainableModel network =
        ModelFixtures.buildTinyModel("lpss-yolov5", "size=128", "train.batch=4");
    List<Example> examples =
        new DefaultDatasetLoader(ModelFixtures.PARTS)
            .open(SyntheticData.writeDataset(directory, 10), Progress.SILENT)
            .training();

    List<Batch> expected = loadBatches(network, examples, 1);

    assertThat(expected)
        .extracting(Batch::imageCount)
        .containsExactly(2, 2, 2, 2, 2, 2, 2, 2, 2, 2);
    assertThat(loadBatches(network, examples, 7)).usingRecursiveComparison().isEqualTo(expected);
  }

  /// Tiles go through the disk cache, which all workers share and a failed step must leave open.
  @Test
  void continuesTiledLoadingWhenAugmentationIsAvailableAgain() {
    TrainableModel network =
        ModelFixtures.buildTinyModel("lpss-yolov5", "size=64", "train.batch=4");
    List<Example> examples =
        new DefaultDatasetLoader(ModelFixtures.PARTS)
            .open(SyntheticData.writeDataset(directory, 6), Progress.SILENT)
            .training();
    Augmentation augmentation = _ -> (_, context) -> context.another();
    TestParts registry = TestParts.of().addPart(Augmentation.class, "replace", augmentation);
    Options options = new Options("augment", Map.of("replace", Map.of()));
    Collator collator = new TrainingGraphs(network).createCollator();
    try (SampleLoader sampleLoader = new SampleLoader(registry, examples, 64, 32, options, 0)) {
      assertThat(sampleLoader.getSampleCount()).isGreaterThan(4 * examples.size());
      var schedule = new LearningRateSchedule(network.config(), 0, sampleLoader.getSampleCount());
      TrainingState laterState =
          TrainingState.INITIAL
              .recordStep(4, Map.of(), 0)
              .recordEpoch(0, Map.of())
              .recordStep(1, Map.of(), 0);
      try (var loader = new DataLoader(sampleLoader, schedule, collator, 2, 4);
          var referenceLoader = new DataLoader(sampleLoader, schedule, collator, 2, 1)) {
        assertThat(loader.loadMicroBatches(TrainingState.INITIAL)).isNotEmpty();

        // The workers are still prefetching, but not the step that follows `laterState`.
        registry.removePart(Augmentation.class, "replace");
        assertThatThrownBy(() -> loader.loadMicroBatches(laterState))
            .isInstanceOf(PluginNotFoundException.class);
        registry.addPart(Augmentation.class, "replace", augmentation);

        assertThat(loader.loadMicroBatches(laterState))
            .isNotEmpty()
            .usingRecursiveComparison()
            .isEqualTo(referenceLoader.loadMicroBatches(laterState));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"24, FP32, 16", "24, BF16, 16", "12, BF16, 16", "12, FP32, 8", "1, FP32, 1"})
  void choosesMicroBatchSizeFromGpuMemory(long gigabytes, Precision precision, int expected) {
    MemoryBudget budget =
        new MemoryBudget(Optional.of(new Gpu(0, "", 86, gigabytes << 30)), precision);
    assertThat(
            budget.chooseMicroBatchSize(
                new TrainingGraphs(ModelFixtures.buildModel("lpss-yolov5", 2)), 1000))
        .isEqualTo(expected);
  }

  /// Loads the micro-batches of two epochs.
  private static List<Batch> loadBatches(
      TrainableModel network, List<Example> examples, int workerCount) {
    Options augmentOptions = new Options("", network.metadata().recipe()).section("augment");
    LearningRateSchedule schedule =
        new LearningRateSchedule(network.config(), network.readEmaDecay(), examples.size());
    Collator collator = new TrainingGraphs(network).createCollator();
    List<Batch> batches = new ArrayList<>();
    try (SampleLoader sampleLoader =
            new SampleLoader(ModelFixtures.PARTS, examples, 128, augmentOptions, 0);
        DataLoader loader = new DataLoader(sampleLoader, schedule, collator, 2, workerCount)) {
      for (TrainingState state = TrainingState.INITIAL; state.epochs().size() < 2; ) {
        List<Batch> microBatches = loader.loadMicroBatches(state);
        batches.addAll(microBatches);
        state = state.recordStep(2 * microBatches.size(), Map.of(), 0);
        state = state.imageCount() < examples.size() ? state : state.recordEpoch(0, Map.of());
      }
    }
    return batches;
  }
}
