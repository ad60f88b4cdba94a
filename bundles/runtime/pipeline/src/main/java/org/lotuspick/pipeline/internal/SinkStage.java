package org.lotuspick.pipeline.internal;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.LotusException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.sink.Outlet;
import org.lotuspick.api.sink.SinkClosedException;
import org.lotuspick.api.sink.TargetSink;
import org.lotuspick.pipeline.PipelineConfig;
import org.lotuspick.pipeline.PipelineStatus;
import org.lotuspick.support.ReopenableLease;

/// Sends to one sink on its own thread, so that a slow or failing sink affects no other stage.
final class SinkStage extends PipelineStage {
  /// A recording's frames arrive in bursts and do not expire, so several may be queued.
  private static final int RECORDING_QUEUE_CAPACITY = 16;

  private static final Duration SINK_RETRY_DELAY = Duration.ofMillis(200);

  private record SinkMessage(TimestampedFrame timestampedFrame, Picks picks) {}

  private final String sinkName;
  private final ReopenableLease<Outlet> outlet;
  private final Duration maxAge;
  private final DropOldestQueue<SinkMessage> messageQueue = new DropOldestQueue<>();
  final LatencyRecorder sendLatency;
  private final AtomicLong enqueuedCount = new AtomicLong();
  private final AtomicInteger unsentCount = new AtomicInteger();
  private volatile String destination;
  private volatile boolean closed;

  /// @throws BadInputException if the sink is unknown or its options are invalid
  SinkStage(
      PipelineConfig.SinkConfig sinkConfig,
      Options options,
      PipelineConfig config,
      PluginRegistry registry,
      Progress progress) {
    super("sink " + sinkConfig.name(), new StageHealth("sink " + sinkConfig.name(), progress));
    maxAge = config.maxAge();
    sinkName = sinkConfig.name();
    sendLatency = new LatencyRecorder("sink " + sinkName);
    Function<TargetSink, Outlet> outletFactory = part -> part.open(options, config.baseDirectory());
    outlet =
        new ReopenableLease<>(() ->
            registry
                .acquireLease(TargetSink.class, sinkConfig.partName())
                .open(outletFactory, Outlet::close, options));
    destination = outlet.get().destination();
  }

  /// Targets are in the base frame of the poses and the calibration, so a sink with another frame
  /// name would publish wrong positions.
  void requireBaseFrame(String targetBaseFrame) {
    String sinkBaseFrame = outlet.get().baseFrame().orElse(targetBaseFrame);
    if (!sinkBaseFrame.equals(targetBaseFrame)) {
      throw new BadInputException(
          "the targets' baseFrame is '%s', but that of sinks.%s is '%s'; both must name the same frame"
              .formatted(targetBaseFrame, sinkName, sinkBaseFrame));
    }
  }

  void enqueueTargets(TimestampedFrame timestampedFrame, Picks picks) {
    enqueuedCount.incrementAndGet();
    messageQueue.put(
        new SinkMessage(timestampedFrame, picks),
        timestampedFrame.isLive() ? 1 : RECORDING_QUEUE_CAPACITY);
  }

  void finishInput() {
    messageQueue.finishInput();
  }

  PipelineStatus.SinkStatus getStatus() {
    long sentCount = sendLatency.getTotalCount();
    // After a stop, the frames that were still queued count as dropped too.
    long droppedCount =
        isStopped()
            ? enqueuedCount.get() - sentCount
            : messageQueue.getDroppedCount() + unsentCount.get();
    return new PipelineStatus.SinkStatus(
        sinkName, destination, health.getErrorOrDefault("ok"), sentCount, droppedCount);
  }

  /// Whether the last attempt found the receiver permanently closed.
  boolean isClosed() {
    return closed;
  }

  @Override
  boolean runStep() throws IOException, InterruptedException {
    SinkMessage message = messageQueue.poll();
    boolean wasSent = false;
    try {
      outlet.releaseIfRevoked();
      wasSent = message != null && sendMessage(message);
    } finally {
      unsentCount.addAndGet(message == null || wasSent ? 0 : 1);
    }
    return !messageQueue.isDrained();
  }

  /// An outlet supports retries after an I/O error. After any other error its state is undefined,
  /// so it is reopened.
  @Override
  void recoverFrom(Throwable failure) throws InterruptedException {
    closed = failure instanceof SinkClosedException;
    if (!(failure instanceof IOException || failure instanceof LotusException)) {
      outlet.close();
    }
    Thread.sleep(SINK_RETRY_DELAY);
  }

  @Override
  void releaseResources() {
    outlet.close();
  }

  /// Returns whether the frame was sent.
  private boolean sendMessage(SinkMessage message) throws IOException, InterruptedException {
    Outlet currentOutlet = outlet.get();
    destination = currentOutlet.destination();
    Optional.ofNullable(message.picks.baseFrame()).ifPresent(this::requireBaseFrame);
    currentOutlet.connect();
    if (message.timestampedFrame.isOlderThan(maxAge) || isStopped()) {
      return false;
    }
    long startNanos = System.nanoTime();
    Picks picks =
        currentOutlet.flagsInferredDepth()
            ? message.picks
            : message.picks.withoutInferredPlacements();
    currentOutlet.send(message.timestampedFrame.frame().colour(), picks);
    sendLatency.recordSince(startNanos);
    closed = false;
    health.reportSuccess();
    return true;
  }
}
