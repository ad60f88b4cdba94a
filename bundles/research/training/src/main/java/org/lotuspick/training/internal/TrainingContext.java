package org.lotuspick.training.internal;

import java.util.List;
import java.util.Map;
import org.lotuspick.api.DivergenceException;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.part.Options;
import org.lotuspick.data.SampleLoader;
import org.lotuspick.model.Model;
import org.lotuspick.recipe.TrainableModel;

/// A network with its executor, loaders and schedule. A hot swap creates a second context.
///
/// @param microBatchSize the number of images in one forward pass
record TrainingContext(
    TrainableModel network,
    TrainStepExecutor stepExecutor,
    SampleLoader sampleLoader,
    DataLoader dataLoader,
    LearningRateSchedule schedule,
    int microBatchSize)
    implements AutoCloseable {
  static TrainingContext of(
      TrainingServices services,
      Precision precision,
      TrainableModel network,
      List<Example> examples) {
    Model.ModelMetadata metadata = network.metadata();
    // Neither loader holds resources before its first batch, so a failure needs to close only
    // `stepExecutor`.
    SampleLoader sampleLoader =
        new SampleLoader(
            services.pluginRegistry(),
            examples,
            metadata.size(),
            metadata.readTileSize(),
            new Options("", metadata.recipe()).section("augment"),
            Runtime.getRuntime().maxMemory() / 3);
    LearningRateSchedule schedule =
        new LearningRateSchedule(
            network.config(), network.readEmaDecay(), sampleLoader.getSampleCount());
    TrainStepExecutor stepExecutor = new TrainStepExecutor(services.engine(), precision, network);
    try {
      int microBatchSize =
          new MemoryBudget(services.engine().getGpu(), stepExecutor.getPrecision())
              .chooseMicroBatchSize(stepExecutor.getGraphs(), sampleLoader.getSampleCount());
      Collator collator = stepExecutor.getGraphs().createCollator();
      DataLoader dataLoader =
          new DataLoader(sampleLoader, schedule, collator, microBatchSize, services.countWorkers());
      return new TrainingContext(
          network, stepExecutor, sampleLoader, dataLoader, schedule, microBatchSize);
    } catch (RuntimeException e) {
      stepExecutor.close();
      throw e;
    }
  }

  /// Runs the optimizer step that follows `state`, and returns the next state.
  ///
  /// @throws PluginNotFoundException while an augmentation's bundle is stopped
  /// @throws DivergenceException if the loss or its gradient is not finite
  TrainingState runStep(TrainingState state) {
    long startNanos = System.nanoTime();
    List<Batch> microBatches = dataLoader.loadMicroBatches(state);
    Map<String, Double> lossSums =
        stepExecutor.runStep(microBatches, schedule.computeHyperparameters(state));
    return state.recordStep(
        Batch.countImages(microBatches), lossSums, (System.nanoTime() - startNanos) / 1e9);
  }

  @Override
  public void close() {
    dataLoader.close();
    sampleLoader.close();
    stepExecutor.close();
  }
}
