package org.lotuspick.rosbridge.internal;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.sink.Outlet;
import org.lotuspick.api.sink.TargetSink;
import org.lotuspick.api.vision.Image;
import org.osgi.service.component.annotations.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// Publishes each frame's measured targets and, optionally, all fruit centers, and waits to receive
/// them on its own subscription. rosbridge queues operations without limit and only logs failures,
/// so nothing else confirms that a message has reached ROS.
@Component
@Part(name = "rosbridge", summary = "ROS 2 Detection3DArray and PoseArray, through rosbridge")
public final class RosbridgeSink implements TargetSink {

  private static final OptionSpec<String> URL =
      OptionSpec.text("url", "The rosbridge server's WebSocket URL.")
          .withDefault("ws://localhost:9090");
  private static final OptionSpec<String> CAMERA_FRAME =
      OptionSpec.text("cameraFrame", "The name of the camera's optical frame.")
          .withDefault("camera_color_optical_frame");
  private static final OptionSpec<String> DETECTIONS_TOPIC =
      RosbridgeConnection.declareTopic("detections", "The Detection3DArray topic of the targets.")
          .withDefault("/lotuspick/detections");
  private static final OptionSpec<String> POSES_TOPIC =
      RosbridgeConnection.declareTopic("poses", "The PoseArray topic of the grasp poses.")
          .withDefault("/lotuspick/poses");
  private static final OptionSpec<String> CENTERS_TOPIC =
      RosbridgeConnection.declareTopic(
              "centers", "The PoseArray topic for the center of every fruit.")
          .withDefaultText("not published");

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(
        URL,
        CAMERA_FRAME,
        DETECTIONS_TOPIC,
        POSES_TOPIC,
        CENTERS_TOPIC,
        RosbridgeConnection.BASE_FRAME);
  }

  @Override
  public Outlet open(Options options, Path baseDirectory) {
    return new Publisher(options);
  }

  /// A published message that has not yet been received on the subscription.
  private record PendingAck(String topic, JsonNode message, CompletableFuture<Boolean> ackFuture) {
    /// A timestamp identifies a frame. Without one, only the whole content does.
    boolean matches(JsonNode receivedMessage) {
      Instant time = RosMessages.readTimestamp(message);
      return time.equals(Instant.EPOCH)
          ? message.equals(PendingAck::compareValues, receivedMessage)
          : time.equals(RosMessages.readTimestamp(receivedMessage));
    }

    /// 0 if equal. The server may write 1.0 as 1.
    private static int compareValues(JsonNode a, JsonNode b) {
      boolean isEqual =
          (a.isNumber() && b.isNumber()) ? a.doubleValue() == b.doubleValue() : a.equals(b);
      return isEqual ? 0 : 1;
    }
  }

  private static final class Publisher implements Outlet {
    private final URI serverUri;

    private final String detectionsTopic;
    private final String posesTopic;
    private final @Nullable String centersTopic;
    private final String cameraFrame;
    private final String baseFrame;
    private @Nullable RosbridgeConnection connection;
    private volatile List<PendingAck> pendingAcks = List.of();

    Publisher(Options options) {
      serverUri = RosbridgeConnection.parseUrl(options.get(URL));
      detectionsTopic = options.get(DETECTIONS_TOPIC);
      posesTopic = options.get(POSES_TOPIC);
      centersTopic = options.find(CENTERS_TOPIC).orElse(null);
      cameraFrame = options.get(CAMERA_FRAME);
      baseFrame = options.get(RosbridgeConnection.BASE_FRAME);
    }

    @Override
    public String destination() {
      return serverUri.toString();
    }

    @Override
    public Optional<String> baseFrame() {
      return Optional.of(baseFrame);
    }

    @Override
    public void connect() throws IOException, InterruptedException {
      if (connection == null) {
        RosbridgeConnection newConnection =
            new RosbridgeConnection(serverUri, this::acknowledgeMessage);
        connection = newConnection;
        try {
          advertiseTopic(newConnection, detectionsTopic, RosMessages.DETECTION_ARRAY_TYPE);
          advertiseTopic(newConnection, posesTopic, RosMessages.POSE_ARRAY_TYPE);
          if (centersTopic != null) {
            advertiseTopic(newConnection, centersTopic, RosMessages.POSE_ARRAY_TYPE);
          }
          newConnection.ping();
        } catch (IOException | RuntimeException e) {
          close();
          throw e;
        }
      }
    }

    @Override
    public void send(Image image, Picks picks) throws IOException, InterruptedException {
      String frameId =
          switch (picks.space()) {
            case CAMERA -> cameraFrame;
            case BASE -> baseFrame;
          };
      // In ROS, a zero timestamp means that the time is unknown.
      Instant time = Objects.requireNonNullElse(picks.time(), Instant.EPOCH);
      var header = RosMessages.createHeader(time, frameId);
      RosbridgeConnection activeConnection = requireNonNull(connection);
      List<PendingAck> acks = new ArrayList<>();
      acks.add(
          createAck(detectionsTopic, RosMessages.createDetectionArray(header, picks.targets())));
      acks.add(createAck(posesTopic, RosMessages.createGraspPoseArray(header, picks.targets())));
      if (centersTopic != null) {
        acks.add(
            createAck(
                centersTopic, RosMessages.createCenterPoseArray(header, picks.spheres().values())));
      }
      pendingAcks = acks;
      try {
        for (PendingAck ack : acks) {
          activeConnection.sendOperation(
              Map.of("op", "publish", "topic", ack.topic, "msg", ack.message));
        }
        for (PendingAck ack : acks) {
          activeConnection.awaitResponse(
              ack.ackFuture, "rosbridge did not publish on %s; see its log".formatted(ack.topic));
        }
      } catch (IOException | RuntimeException e) {
        close();
        throw e;
      }
    }

    @Override
    public void close() {
      if (connection != null) {
        connection.close();
        connection = null;
      }
    }

    private static void advertiseTopic(RosbridgeConnection connection, String topic, String type)
        throws IOException, InterruptedException {
      // By default rosbridge queues 100 messages for slow or late-joining subscribers.
      connection.sendOperation(
          Map.of("op", "advertise", "topic", topic, "type", type, "queue_size", 1));
      connection.subscribe(topic, type);
    }

    private static PendingAck createAck(String topic, Map<String, Object> message) {
      return new PendingAck(
          topic, JsonMapper.shared().valueToTree(message), new CompletableFuture<>());
    }

    private void acknowledgeMessage(String topic, JsonNode message) {
      for (PendingAck ack : pendingAcks) {
        if (ack.topic.equals(topic) && ack.matches(message)) {
          ack.ackFuture.complete(true);
        }
      }
    }
  }
}
