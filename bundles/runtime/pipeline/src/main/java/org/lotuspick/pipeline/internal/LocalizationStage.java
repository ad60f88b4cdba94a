package org.lotuspick.pipeline.internal;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.Progress;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.PoseStream;
import org.lotuspick.api.part.PluginNotFoundException;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.localization.TargetLocalizer;
import org.lotuspick.pipeline.internal.InferenceStage.FrameDetections;
import org.lotuspick.support.ReopenableLease;

/// Computes each frame's targets from its instances and enqueues them for the sink stages,
/// concurrently with inference on the next frame.
final class LocalizationStage extends PipelineStage {

  private final InferenceStage input;
  private final List<SinkStage> sinkStages;

  private final TargetLocalizer localizer;
  private final @Nullable ReopenableLease<PoseStream> poseStream;
  private final Duration maxAge;

  final LatencyRecorder strategyLatency = new LatencyRecorder("strategy");
  final LatencyRecorder totalLatency = new LatencyRecorder("capture to targets");
  final AtomicInteger lateFrameCount = new AtomicInteger();
  final AtomicInteger failedFrameCount = new AtomicInteger();
  final AtomicInteger targetCount = new AtomicInteger();

  final ReasonCounts reasonCounts;

  /// The frame in progress. After a failure it is non-null only if it is to be retried.
  private @Nullable FrameDetections pendingDetections;

  LocalizationStage(
      InferenceStage input,
      List<SinkStage> sinkStages,
      TargetLocalizer localizer,
      @Nullable ReopenableLease<PoseStream> poseStream,
      Duration maxAge,
      Progress progress) {
    super("picking", new StageHealth("targets", progress));
    this.input = input;
    this.sinkStages = sinkStages;

    this.localizer = localizer;
    this.poseStream = poseStream;
    this.maxAge = maxAge;
    reasonCounts = new ReasonCounts(progress);
  }

  String getState() {
    return health.getErrorOrDefault(reasonCounts.health.getErrorOrDefault("ok"));
  }

  @Override
  boolean runStep() throws InterruptedException {
    if (poseStream != null) {
      poseStream.releaseIfRevoked();
    }
    FrameDetections detections =
        pendingDetections == null ? input.detectionQueue.poll() : pendingDetections;
    pendingDetections = detections;
    if (detections != null) {
      long startNanos = System.nanoTime();
      Frame frame = detections.timestampedFrame().frame();
      Picks picks =
          localizer.localizeTargets(
              frame, detections.instances(), detections.pickClasses(), detections.strategy());
      strategyLatency.recordSince(startNanos);
      reasonCounts.addFrame(picks, detections.pickClasses());
      dispatchTargets(detections.timestampedFrame(), picks);
      pendingDetections = null;
    }
    return !input.detectionQueue.isDrained();
  }

  /// A recording's frame is retried while a part is missing; any other failed frame is dropped.
  @Override
  void recoverFrom(Throwable failure) throws InterruptedException {
    FrameDetections detections = pendingDetections;
    if (detections != null
        && failure instanceof PluginNotFoundException
        && !detections.timestampedFrame().isLive()) {
      Thread.sleep(DropOldestQueue.POLL_INTERVAL);
      pendingDetections = detections.withStrategy(input.getStrategy());
    } else if (detections != null) {
      pendingDetections = null;
      failedFrameCount.incrementAndGet();
    }
  }

  @Override
  void releaseResources() {
    sinkStages.forEach(SinkStage::finishInput);
    if (poseStream != null) {
      poseStream.close();
    }
  }

  private void dispatchTargets(TimestampedFrame timestampedFrame, Picks picks) {
    if (timestampedFrame.isOlderThan(maxAge)) {
      lateFrameCount.incrementAndGet();
      health.reportFailure(
          "frame age %d ms exceeds maxAge (%d ms)"
              .formatted(timestampedFrame.getAge().toMillis(), maxAge.toMillis()));
      return;
    }
    sinkStages.forEach(sinkStage -> sinkStage.enqueueTargets(timestampedFrame, picks));
    targetCount.set(picks.targets().size());
    totalLatency.recordSince(timestampedFrame.captureNanos());
    health.reportSuccess();
  }
}
