package org.lotuspick.training.internal;

import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.UnaryOperator;
import org.lotuspick.training.TrainingBenchmark;

/// Times repeated calls of `stepFunction`, each on the state that the previous call returned.
final class StepTimer {
  private static final int MIN_STEP_COUNT = 3;

  private final LearningRateSchedule schedule;
  private final UnaryOperator<TrainingState> stepFunction;
  private TrainingState state = TrainingState.INITIAL;

  private StepTimer(LearningRateSchedule schedule, UnaryOperator<TrainingState> stepFunction) {
    this.schedule = schedule;
    this.stepFunction = stepFunction;
  }

  /// Measures the loader, then the steps, each for `durationSeconds` after an equally long warm-up.
  static TrainingBenchmark runBenchmark(
      TrainingServices services, TrainingContext context, double durationSeconds) {
    UnaryOperator<TrainingState> loadBatch =
        state ->
            state.recordStep(
                Batch.countImages(context.dataLoader().loadMicroBatches(state)), Map.of(), 0);
    StepTimer loaderTimer = new StepTimer(context.schedule(), loadBatch);
    loaderTimer.measureThroughput(durationSeconds);
    double loaderThroughput = loaderTimer.measureThroughput(durationSeconds);

    StepTimer trainingTimer = new StepTimer(context.schedule(), context::runStep);
    trainingTimer.measureThroughput(durationSeconds);
    double trainingThroughput = trainingTimer.measureThroughput(durationSeconds);
    long syncCountBefore = context.stepExecutor().getCounters().hostSyncCount();
    trainingTimer.runStep();
    return new TrainingBenchmark(
        trainingThroughput,
        loaderThroughput,
        services.countWorkers(),
        context.stepExecutor().getOptimizerOperatorCount(),
        context.stepExecutor().getCounters().hostSyncCount() - syncCountBefore,
        context.network().config().batchSize(),
        context.microBatchSize(),
        services.getDevice().toString(),
        context.stepExecutor().getPrecision().toString());
  }

  /// In images per second.
  private double measureThroughput(double durationSeconds) {
    long startNanos = System.nanoTime();
    long imageCount = 0;
    for (int i = 0;
        i < MIN_STEP_COUNT || System.nanoTime() - startNanos < durationSeconds * 1e9;
        i++) {
      imageCount += runStep();
    }
    return imageCount * 1e9 / (System.nanoTime() - startNanos);
  }

  /// Returns the number of images.
  private int runStep() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("the benchmark was interrupted");
    }
    TrainingState nextState = stepFunction.apply(state);
    int imageCount = nextState.imageCount() - state.imageCount();
    state =
        nextState.imageCount() < schedule.epochImageCount()
            ? nextState
            : nextState.recordEpoch(0, Map.of());
    return imageCount;
  }
}
