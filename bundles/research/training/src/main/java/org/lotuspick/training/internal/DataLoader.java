package org.lotuspick.training.internal;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntFunction;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import org.lotuspick.api.part.PluginNotFoundException;
import org.lotuspick.data.SampleLoader;
import org.lotuspick.support.Concurrency;

/// Prefetches the batches of upcoming optimizer steps on worker threads. A step's samples depend
/// only on the seed and the step's offset in the run, not on the worker count.
final class DataLoader implements AutoCloseable {
  private static final int PREFETCH_BATCH_COUNT = 4;

  /// Identifies an optimizer step by the number of images that precede it in its epoch.
  private record BatchOffset(int epochIndex, int imageOffset) {}

  /// @param sampleFutures the tasks that `microBatchFutures` depends on
  private record PrefetchTask(
      BatchOffset offset,
      List<CompletableFuture<Collator.EncodedSample>> sampleFutures,
      List<CompletableFuture<Batch>> microBatchFutures) {}

  private final SampleLoader sampleLoader;
  private final LearningRateSchedule schedule;
  private final Collator collator;
  private final int microBatchSize;
  private final int prefetchCount;
  private final ExecutorService executor;
  private final Deque<PrefetchTask> prefetchQueue = new ArrayDeque<>();
  private int shuffledEpochIndex = -1;
  private List<Integer> shuffledIndices = List.of();

  /// @param microBatchSize the number of images in one forward pass
  DataLoader(
      SampleLoader sampleLoader,
      LearningRateSchedule schedule,
      Collator collator,
      int microBatchSize,
      int workerCount) {
    this.sampleLoader = sampleLoader;
    this.schedule = schedule;
    this.collator = collator;
    this.microBatchSize = microBatchSize;
    prefetchCount =
        Math.ceilDiv(
            Math.max(PREFETCH_BATCH_COUNT * schedule.config().batchSize(), workerCount),
            schedule.getEffectiveBatchSize());
    executor =
        Executors.newFixedThreadPool(
            workerCount, Thread.ofPlatform().daemon().name("lotus-loader-", 0).factory());
  }

  /// The micro-batches of the optimizer step that follows `state`.
  ///
  /// @throws PluginNotFoundException while an augmentation's bundle is stopped
  List<Batch> loadMicroBatches(TrainingState state) {
    BatchOffset offset = new BatchOffset(state.epochs().size(), state.imageCount());
    if (prefetchQueue.isEmpty() || !prefetchQueue.getFirst().offset.equals(offset)) {
      cancelPrefetches();
      prefetchQueue.add(submitPrefetch(offset));
    }
    while (prefetchQueue.size() <= prefetchCount) {
      prefetchQueue.add(submitPrefetch(getNextOffset(prefetchQueue.getLast().offset)));
    }
    try {
      return prefetchQueue.removeFirst().microBatchFutures.stream()
          .map(Concurrency::joinFuture)
          .toList();
    } catch (RuntimeException e) {
      cancelPrefetches();
      throw e;
    }
  }

  @Override
  public void close() {
    cancelPrefetches();
    executor.close();
  }

  /// A cancelled task that has not started never runs, and a running one is not interrupted.
  private void cancelPrefetches() {
    prefetchQueue.forEach(prefetchTask ->
        prefetchTask.sampleFutures.forEach(sampleFuture -> sampleFuture.cancel(false)));
    prefetchQueue.clear();
  }

  private PrefetchTask submitPrefetch(BatchOffset offset) {
    long seed = ((long) schedule.config().seed() << 32) + offset.epochIndex;
    double trainingProgress = (double) offset.epochIndex / schedule.config().epochCount();
    if (shuffledEpochIndex != offset.epochIndex) {
      shuffledEpochIndex = offset.epochIndex;
      shuffledIndices =
          new ArrayList<>(IntStream.range(0, schedule.epochImageCount()).boxed().toList());
      Collections.shuffle(shuffledIndices, new SplittableRandom(seed));
    }
    IntFunction<Collator.EncodedSample> loadSample =
        index -> collator.encodeSample(sampleLoader.loadSample(index, seed, trainingProgress));
    var sampleFutures =
        shuffledIndices.subList(offset.imageOffset, getEndIndex(offset)).stream()
            .map(index -> CompletableFuture.supplyAsync(() -> loadSample.apply(index), executor))
            .toList();
    var microBatches = sampleFutures.stream().gather(Gatherers.windowFixed(microBatchSize));
    return new PrefetchTask(offset, sampleFutures, microBatches.map(this::collateAsync).toList());
  }

  /// Runs on the worker that finishes the last sample.
  private CompletableFuture<Batch> collateAsync(
      List<CompletableFuture<Collator.EncodedSample>> sampleFutures) {
    return CompletableFuture.allOf(sampleFutures.toArray(CompletableFuture<?>[]::new))
        .thenApply(_ ->
            collator.collateEncodedSamples(
                sampleFutures.stream().map(CompletableFuture::join).toList()));
  }

  private BatchOffset getNextOffset(BatchOffset offset) {
    return getEndIndex(offset) < schedule.epochImageCount()
        ? new BatchOffset(offset.epochIndex, getEndIndex(offset))
        : new BatchOffset(offset.epochIndex + 1, 0);
  }

  private int getEndIndex(BatchOffset offset) {
    return Math.min(
        offset.imageOffset + schedule.getEffectiveBatchSize(), schedule.epochImageCount());
  }
}
