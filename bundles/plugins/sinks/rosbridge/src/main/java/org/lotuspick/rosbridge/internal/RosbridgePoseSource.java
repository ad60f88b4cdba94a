package org.lotuspick.rosbridge.internal;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.DeviceUnavailableException;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.PoseSource;
import org.lotuspick.api.camera.PoseStream;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.support.ErrorMessages;
import org.lotuspick.support.pick.PoseBuffer;
import org.osgi.service.component.annotations.Component;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/// Subscribes to a `PoseStamped` topic with the flange pose in the base frame.
@Component
@Part(
    name = "rosbridge",
    summary = "The arm's pose from a ROS 2 topic, such as ws://localhost:9090")
public final class RosbridgePoseSource implements PoseSource {
  private static final Logger LOGGER = LoggerFactory.getLogger(RosbridgePoseSource.class);

  private static final OptionSpec<Double> MAX_GAP =
      OptionSpec.number(
              "maxGap", 0.001, 10, "The maximum time between two poses that are interpolated.")
          .withUnit("s")
          .withDefault(0.2);
  private static final OptionSpec<String> TOPIC =
      RosbridgeConnection.declareTopic("topic", "The PoseStamped topic of the arm's flange.")
          .withDefault("/tool_pose");

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(MAX_GAP, TOPIC, RosbridgeConnection.BASE_FRAME);
  }

  @Override
  public boolean accepts(String source) {
    return source.matches("wss?://.*");
  }

  @Override
  public PoseStream open(String source, Options options) {
    Subscriber subscriber = new Subscriber(RosbridgeConnection.parseUrl(source), options);
    subscriber.listenerThread.start();
    return subscriber;
  }

  private static final class Subscriber implements PoseStream {
    private static final Duration HEARTBEAT_INTERVAL = Duration.ofMillis(500);

    private static final int POSE_BUFFER_CAPACITY = 10_000;

    private final URI serverUri;
    private final String topic;
    private final String baseFrame;
    private final Duration maxGap;
    private final Thread listenerThread =
        Thread.ofVirtual().name("rosbridge poses").unstarted(this::receivePoses);

    /// An unexpected failure, which [#at] reports once even if poses have resumed.
    private final AtomicReference<@Nullable Throwable> fatalError = new AtomicReference<>();

    private PoseBuffer poseBuffer;
    private Instant latestTimestamp = Instant.MIN;
    private volatile String errorMessage = "no message received yet";

    Subscriber(URI serverUri, Options options) {
      this.serverUri = serverUri;
      topic = options.get(TOPIC);
      baseFrame = options.get(RosbridgeConnection.BASE_FRAME);
      maxGap = Duration.ofMillis(Math.round(1000 * options.get(MAX_GAP)));
      poseBuffer = new PoseBuffer(maxGap, POSE_BUFFER_CAPACITY);
    }

    /// Waits up to `maxGap` for a pose with a timestamp at or after `time`.
    @Override
    public synchronized Optional<Pose> at(Instant time) {
      Throwable cause = fatalError.getAndSet(null);
      if (cause != null) {
        throw new IllegalStateException(
            "receiving %s on %s failed: %s".formatted(topic, serverUri, cause), cause);
      }
      long deadlineNanos = System.nanoTime() + maxGap.toNanos();
      try {
        while (latestTimestamp.isBefore(time) && deadlineNanos - System.nanoTime() > 0) {
          TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      Optional<Pose> pose = poseBuffer.at(time);
      if (pose.isEmpty() && !errorMessage.isEmpty()) {
        throw new DeviceUnavailableException(
            "no arm pose from %s on %s: %s".formatted(topic, serverUri, errorMessage));
      }
      return pose;
    }

    @Override
    public Optional<String> baseFrame() {
      return Optional.of(baseFrame);
    }

    @Override
    public void close() {
      listenerThread.interrupt();
    }

    private void receivePoses() {
      try {
        while (true) {
          try (RosbridgeConnection connection =
              new RosbridgeConnection(serverUri, (_, message) -> addPose(message))) {
            connection.subscribe(topic, RosMessages.POSE_STAMPED_TYPE);
            while (true) {
              connection.ping();
              Thread.sleep(HEARTBEAT_INTERVAL);
            }
          } catch (IOException e) {
            LOGGER.debug("the connection to {} failed", serverUri, e);
            errorMessage = ErrorMessages.formatLine(e);
          } catch (RuntimeException | Error e) {
            errorMessage = ErrorMessages.formatLine(e);
            fatalError.compareAndSet(null, e);
          }
          Thread.sleep(HEARTBEAT_INTERVAL);
        }
      } catch (InterruptedException _) {
        errorMessage = "closed";
      }
    }

    private synchronized void addPose(JsonNode message) {
      String frameId = RosMessages.readFrameId(message);
      if (!frameId.isEmpty() && !frameId.equals(baseFrame)) {
        errorMessage =
            "its poses are in the frame '%s', not '%s'; set baseFrame here and on the sink"
                .formatted(frameId, baseFrame);
        return;
      }
      Pose pose = RosMessages.readPose(message);
      if (pose.position().norm() > Pose.MAX_REACH) {
        errorMessage =
            "a position is %.0f m from the base; positions must be in meters, not millimeters"
                .formatted(pose.position().norm());
        return;
      }
      Instant time = RosMessages.readTimestamp(message);
      if (time.isBefore(latestTimestamp)) {
        // The clock jumped backward, so the buffered poses would match future timestamps.
        poseBuffer = new PoseBuffer(maxGap, POSE_BUFFER_CAPACITY);
      }
      poseBuffer.addPose(time, pose);
      latestTimestamp = time;
      errorMessage = "";
      notifyAll();
    }
  }
}
