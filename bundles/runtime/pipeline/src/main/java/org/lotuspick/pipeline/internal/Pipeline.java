package org.lotuspick.pipeline.internal;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.IoFailureException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.camera.HandEyeCalibration;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.PoseStream;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.localization.CalibrationFile;
import org.lotuspick.localization.LocalizationStrategy;
import org.lotuspick.localization.SourceFactory;
import org.lotuspick.localization.TargetLocalizer;
import org.lotuspick.pipeline.PipelineConfig;
import org.lotuspick.pipeline.PipelineStatus;
import org.lotuspick.support.Concurrency;
import org.lotuspick.support.ReopenableLease;

/// One execution of the pipeline stages for a configuration.
final class Pipeline {
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(3);

  private final PipelineConfig config;
  private final PluginRegistry registry;
  private final Function<Path, Detector> detectorLoader;
  private final List<PipelineStage> stages = new ArrayList<>();
  private final List<SinkStage> sinkStages = new ArrayList<>();
  private final String sourceName;
  private final SourceStage sourceStage;
  private final InferenceStage inferenceStage;
  private final LocalizationStage localizationStage;
  private volatile boolean stopped;

  /// Opens all resources and starts the stages; on failure it releases whatever it opened.
  Pipeline(
      PipelineConfig config,
      Path modelFile,
      PluginRegistry registry,
      SourceFactory sourceFactory,
      Function<Path, Detector> detectorLoader,
      Progress progress) {
    this.config = config;
    this.registry = registry;
    this.detectorLoader = detectorLoader;

    PipelineConfig.SourceConfig poseSourceConfig =
        config.poseSource() == null
            ? null
            : config.poseSource().resolve(sourceFactory, config.baseDirectory());
    Path calibrationFile = config.calibrationFile();
    HandEyeCalibration calibration =
        calibrationFile == null ? null : CalibrationFile.readCalibration(calibrationFile);
    LocalizationStrategy strategy =
        LocalizationStrategy.read(registry, config.strategyOptions())
            .withDefaults(registry, config.strategyDefaults());
    try {
      ReopenableLease<PoseStream> poseStream =
          poseSourceConfig == null
              ? null
              : new ReopenableLease<>(() ->
                  sourceFactory.openPoseStream(
                      poseSourceConfig.name(),
                      poseSourceConfig.options(),
                      requireNonNull(calibration)));
      TargetLocalizer localizer =
          new TargetLocalizer(
              registry, calibration, poseStream == null ? null : toStream(poseStream));
      inferenceStage = new InferenceStage(loadDetector(modelFile), strategy, progress);
      stages.add(inferenceStage);
      inferenceStage.getModel().pickClasses().getNotice().ifPresent(progress::note);
      localizationStage =
          new LocalizationStage(
              inferenceStage, sinkStages, localizer, poseStream, config.maxAge(), progress);
      stages.add(localizationStage);
      Optional<String> baseFrame =
          Optional.ofNullable(poseStream)
              .flatMap(streamLease -> streamLease.get().baseFrame())
              .or(() -> Optional.ofNullable(calibration).map(HandEyeCalibration::baseFrame));
      PipelineConfig.SourceConfig sourceConfig =
          config.source().resolve(sourceFactory, config.baseDirectory());
      sourceName = sourceConfig.name();
      sourceStage =
          new SourceStage(
              sourceConfig,
              sourceFactory,
              config.cameraTimeout(),
              inferenceStage.frameQueue,
              progress);
      stages.add(sourceStage);
      for (PipelineConfig.SinkConfig sinkConfig : config.sinks()) {
        Options options = SourceFactory.withBaseFrame(sinkConfig.options(), calibration);
        SinkStage sinkStage = new SinkStage(sinkConfig, options, config, registry, progress);
        sinkStages.add(sinkStage);
        stages.add(sinkStage);
        baseFrame.ifPresent(sinkStage::requireBaseFrame);
      }
    } catch (RuntimeException | Error e) {
      stages.forEach(PipelineStage::stop);
      throw e;
    }
    stages.forEach(PipelineStage::start);
  }

  /// Takes effect between frames. If either fails to load, neither changes. The new strategy
  /// receives the configured options that its parts support.
  synchronized void swapModelOrStrategy(@Nullable Path modelFile, @Nullable String strategyName) {
    LocalizationStrategy nextStrategy =
        strategyName == null
            ? inferenceStage.getStrategy()
            : LocalizationStrategy.fromName(registry, strategyName)
                .withDefaults(registry, config.strategyOptions())
                .withDefaults(registry, config.strategyDefaults());
    inferenceStage.swapModelAndStrategy(
        modelFile == null ? inferenceStage.getModel() : loadDetector(modelFile), nextStrategy);
  }

  /// Waits until the recording has ended or the pipeline is stopped.
  ///
  /// @throws IoFailureException if the receiver of every sink is permanently closed
  void awaitCompletion() throws InterruptedException {
    boolean finished = false;
    while (!finished && !stopped) {
      finished = localizationStage.awaitTermination(DropOldestQueue.POLL_INTERVAL);
      if (!sinkStages.isEmpty() && sinkStages.stream().allMatch(SinkStage::isClosed)) {
        throw new IoFailureException(sinkStages.getFirst().getStatus().state());
      }
    }
    for (SinkStage sinkStage : sinkStages) {
      sinkStage.awaitTermination(STOP_TIMEOUT);
    }
  }

  boolean isRunning() {
    return !stopped && localizationStage.isAlive();
  }

  /// A stage that is blocked in a driver call or a write is abandoned, and ends when that returns.
  void stop() {
    synchronized (stages) {
      if (stopped) {
        return;
      }
      stopped = true;
      stages.forEach(PipelineStage::stop);
      boolean interrupted = Thread.interrupted();
      long deadlineNanos = System.nanoTime() + STOP_TIMEOUT.toNanos();
      try {
        for (PipelineStage stage : stages) {
          stage.awaitTermination(Duration.ofNanos(deadlineNanos - System.nanoTime()));
        }
      } catch (InterruptedException _) {
        interrupted = true;
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /// Whether it was stopped or its recording ended, as opposed to a stage having crashed.
  boolean hasEndedNormally() {
    return stopped
        || (sourceStage.hasEnded()
            && inferenceStage.frameQueue.isDrained()
            && inferenceStage.detectionQueue.isDrained());
  }

  PipelineStatus getStatus() {
    List<LatencyRecorder> recorders = new ArrayList<>();
    Collections.addAll(recorders, inferenceStage.queueLatency, inferenceStage.inferenceLatency);
    Collections.addAll(
        recorders, localizationStage.strategyLatency, localizationStage.totalLatency);
    sinkStages.forEach(stage -> recorders.add(stage.sendLatency));
    return new PipelineStatus(
        isRunning() ? "running" : sourceStage.hasEnded() ? "ended" : "stopped",
        sourceName,
        stopped && !sourceStage.hasEnded() ? "closed" : sourceStage.getState(),
        inferenceStage.health.getErrorOrDefault(localizationStage.getState()),
        inferenceStage.getModel().file(),
        inferenceStage.getStrategy().getName(),
        localizationStage.totalLatency.getRatePerSecond(),
        localizationStage.totalLatency.getTotalCount(),
        inferenceStage.frameQueue.getDroppedCount()
            + inferenceStage.detectionQueue.getDroppedCount(),
        localizationStage.lateFrameCount.get(),
        (long) inferenceStage.failedFrameCount.get()
            + localizationStage.failedFrameCount.get()
            + sourceStage.getCorruptFrameCount(),
        localizationStage.targetCount.get(),
        localizationStage.reasonCounts.getTotals(),
        recorders.stream().flatMap(recorder -> recorder.getLatency().stream()).toList(),
        sinkStages.stream().map(SinkStage::getStatus).toList());
  }

  private static PoseStream toStream(ReopenableLease<PoseStream> poseStream) {
    return new PoseStream() {
      @Override
      public Optional<Pose> at(Instant time) {
        return poseStream.get().at(time);
      }

      @Override
      public Optional<String> baseFrame() {
        return poseStream.get().baseFrame();
      }
    };
  }

  /// Loads on a temporary thread, whose OpenMP workers terminate with it. While there are more
  /// workers than cores, even idle ones, OpenMP sleeps between layers and inference takes twice as
  /// long.
  private LoadedDetector loadDetector(Path file) {
    return Concurrency.joinFuture(
        CompletableFuture.supplyAsync(
            () -> LoadedDetector.load(file, detectorLoader, config),
            task -> Thread.ofPlatform().name("robot loading").daemon().start(task)));
  }
}
