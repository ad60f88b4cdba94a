package org.lotuspick.pipeline.internal;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.localization.LocalizationStrategy;
import org.lotuspick.localization.PickClasses;

/// Runs the model on each frame.
final class InferenceStage extends PipelineStage {
  /// A frame's instances, with the settings that were active during its inference.
  record FrameDetections(
      TimestampedFrame timestampedFrame,
      List<Instance> instances,
      PickClasses pickClasses,
      LocalizationStrategy strategy) {
    FrameDetections withStrategy(LocalizationStrategy newStrategy) {
      return new FrameDetections(timestampedFrame, instances, pickClasses, newStrategy);
    }
  }

  final DropOldestQueue<TimestampedFrame> frameQueue = new DropOldestQueue<>();
  final DropOldestQueue<FrameDetections> detectionQueue = new DropOldestQueue<>();

  final LatencyRecorder queueLatency = new LatencyRecorder("capture to model");
  final LatencyRecorder inferenceLatency = new LatencyRecorder("model");
  final AtomicInteger failedFrameCount = new AtomicInteger();

  /// Held for a whole frame. It is fair, so that a swap acquires it before the next frame.
  private final Lock modelLock = new ReentrantLock(true);

  private volatile LoadedDetector model;
  private volatile LocalizationStrategy strategy;
  private boolean released;
  private boolean isPlayback;

  InferenceStage(LoadedDetector model, LocalizationStrategy strategy, Progress progress) {
    super("vision", new StageHealth("targets", progress));

    this.model = model;
    this.strategy = strategy;
  }

  LoadedDetector getModel() {
    return model;
  }

  LocalizationStrategy getStrategy() {
    return strategy;
  }

  /// Replaces both between frames, and closes the model that is no longer used. Callers must not
  /// swap concurrently.
  void swapModelAndStrategy(LoadedDetector nextModel, LocalizationStrategy nextStrategy) {
    LoadedDetector previousModel = model;
    boolean modelChanged = !nextModel.equals(previousModel);
    modelLock.lock();
    try {
      if (released) {
        if (modelChanged) {
          nextModel.close();
        }
        throw new BadInputException("the robot is not running");
      }
      model = nextModel;
      strategy = nextStrategy;
    } finally {
      modelLock.unlock();
    }
    if (modelChanged) {
      previousModel.close();
    }
  }

  @Override
  boolean runStep() throws InterruptedException {
    // A recording must drop no frame, so this blocks until the next stage's queue is empty.
    if (isPlayback && !detectionQueue.awaitEmpty()) {
      return true;
    }
    TimestampedFrame timestampedFrame = frameQueue.poll();
    if (timestampedFrame != null) {
      isPlayback = !timestampedFrame.isLive();
      detectionQueue.put(runInference(timestampedFrame), 1);
      health.reportSuccess();
    }
    return !frameQueue.isDrained();
  }

  @Override
  void recoverFrom(Throwable failure) {
    failedFrameCount.incrementAndGet();
  }

  @Override
  void releaseResources() {
    modelLock.lock();
    try {
      released = true;
      model.close();
    } finally {
      modelLock.unlock();
      detectionQueue.finishInput();
    }
  }

  private FrameDetections runInference(TimestampedFrame timestampedFrame)
      throws InterruptedException {
    modelLock.lockInterruptibly();
    try {
      long startNanos = queueLatency.recordSince(timestampedFrame.captureNanos());
      List<Instance> instances = model.detector().detect(timestampedFrame.frame().colour());
      inferenceLatency.recordSince(startNanos);
      return new FrameDetections(timestampedFrame, instances, model.pickClasses(), strategy);
    } finally {
      modelLock.unlock();
    }
  }
}
