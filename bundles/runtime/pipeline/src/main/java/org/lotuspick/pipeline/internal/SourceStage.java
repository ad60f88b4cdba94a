package org.lotuspick.pipeline.internal;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.lotuspick.api.DeviceUnavailableException;
import org.lotuspick.api.LotusException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.part.InvalidOptionException;
import org.lotuspick.api.part.Lease;
import org.lotuspick.localization.SourceFactory;
import org.lotuspick.pipeline.PipelineConfig;
import org.lotuspick.support.ErrorMessages;
import org.lotuspick.support.ReopenableLease;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/// Reads the source. A camera that is disconnected or times out is reopened until it sends frames.
/// A recording emits each frame once, and blocks while the queue is full.
final class SourceStage extends PipelineStage {
  private static final Logger LOGGER = LoggerFactory.getLogger(SourceStage.class);

  private static final Duration REOPEN_DELAY = Duration.ofMillis(500);

  /// Multiplies `cameraTimeout` for the first frame, since a camera takes seconds to start.
  private static final int STARTUP_TIMEOUT_FACTOR = 5;

  private final ReopenableLease<FrameStream> source;
  private final DropOldestQueue<TimestampedFrame> frameQueue;
  private final Duration cameraTimeout;
  private final Progress progress;
  private final AtomicInteger corruptFrameCount = new AtomicInteger();
  private final boolean isLive;
  private volatile String state = "opening";
  private long frameDeadlineNanos;
  private long frameIndex;
  private long skipCount;

  /// @throws LotusException if the source cannot be opened, unless it is an absent camera
  SourceStage(
      PipelineConfig.SourceConfig sourceConfig,
      SourceFactory sourceFactory,
      Duration cameraTimeout,
      DropOldestQueue<TimestampedFrame> frameQueue,
      Progress progress) {
    super("source", new StageHealth("camera", progress));
    this.frameQueue = frameQueue;
    this.cameraTimeout = cameraTimeout;
    this.progress = progress;
    // Resolved once, so that a directory of that name never replaces a stopped camera bundle.
    String partName = sourceFactory.findFrameSourceName(sourceConfig.name());
    source =
        new ReopenableLease<>(() ->
            resetStreamState(
                sourceFactory.openFrameStream(
                    partName, sourceConfig.name(), sourceConfig.options())));
    isLive = openInitialStream(sourceFactory.isCamera(sourceConfig.name()));
  }

  String getState() {
    return health.getErrorOrDefault(state);
  }

  /// The number of frames of a recording that could not be read.
  int getCorruptFrameCount() {
    return corruptFrameCount.get();
  }

  /// Whether the end of the recording was reached.
  boolean hasEnded() {
    return state.equals("ended");
  }

  @Override
  boolean runStep() throws InterruptedException {
    FrameStream stream = source.get();
    stream.takeNotices().forEach(progress::note);
    if (isLive) {
      readLiveFrame(stream);
    } else if (stream.ended()) {
      state = "ended";
      return false;
    } else if (frameQueue.awaitEmpty()) {
      readRecordedFrame(stream);
    }
    return true;
  }

  @Override
  void recoverFrom(Throwable failure) throws InterruptedException {
    source.close();
    Thread.sleep(REOPEN_DELAY);
  }

  @Override
  void releaseResources() {
    frameQueue.finishInput();
    source.close();
  }

  /// Returns whether the source is live.
  private boolean openInitialStream(boolean isCamera) {
    try {
      return source.get().live();
    } catch (LotusException e) {
      // A camera plug-in may report a missing device as a plain BadInputException.
      if (!isCamera || e instanceof InvalidOptionException) {
        throw e;
      }
      health.reportFailure(e);
      return true;
    }
  }

  private Lease<FrameStream> resetStreamState(Lease<FrameStream> streamLease) {
    frameDeadlineNanos = System.nanoTime() + STARTUP_TIMEOUT_FACTOR * cameraTimeout.toNanos();
    skipCount = frameIndex;
    return streamLease;
  }

  private void readLiveFrame(FrameStream stream) throws InterruptedException {
    Optional<Frame> frame = stream.next(DropOldestQueue.POLL_INTERVAL);
    if (frame.isPresent()) {
      frameDeadlineNanos = System.nanoTime() + cameraTimeout.toNanos();
      enqueueFrame(frame.get());
    } else if (stream.ended()) {
      throw new DeviceUnavailableException("the frame stream ended");
    } else if (System.nanoTime() - frameDeadlineNanos > 0) {
      throw new DeviceUnavailableException(
          "no frame received within cameraTimeout (%s s)"
              .formatted(cameraTimeout.toMillis() / 1000.0));
    }
  }

  /// A recording that is reopened after a bundle update resumes at `frameIndex`.
  private void readRecordedFrame(FrameStream stream) throws InterruptedException {
    try {
      Optional<Frame> frame = stream.next(DropOldestQueue.POLL_INTERVAL);
      if (frame.isPresent() && advanceFrameIndex()) {
        enqueueFrame(frame.get());
      }
    } catch (RuntimeException | Error e) {
      if (advanceFrameIndex() && !isStopped()) {
        corruptFrameCount.incrementAndGet();
        progress.note(ErrorMessages.formatLine(e));
        LOGGER
            .atLevel(e instanceof LotusException ? Level.DEBUG : Level.ERROR)
            .setCause(e)
            .log("reading frame {} failed", frameIndex - 1);
      }
    }
  }

  private boolean advanceFrameIndex() {
    if (skipCount > 0) {
      skipCount--;
      return false;
    }
    frameIndex++;
    return true;
  }

  private void enqueueFrame(Frame frame) {
    frameQueue.put(TimestampedFrame.of(frame, isLive), 1);
    state = "streaming";
    health.reportSuccess();
  }
}
