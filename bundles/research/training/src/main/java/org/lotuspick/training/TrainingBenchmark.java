package org.lotuspick.training;

import org.lotuspick.api.engine.EngineSession;

/// The throughput of training steps, and of the data loader alone.
///
/// @param imagesPerSecond with loading, augmentation, the loss and the optimizer
/// @param loaderImagesPerSecond with `loaderWorkerCount` threads, and images in the cache
/// @param optimizerOperatorCount in one step; see [EngineSession.Counters]
/// @param hostSyncCount in one step
public record TrainingBenchmark(
    double imagesPerSecond,
    double loaderImagesPerSecond,
    int loaderWorkerCount,
    long optimizerOperatorCount,
    long hostSyncCount,
    int batchSize,
    int microBatchSize,
    String device,
    String precision) {}
