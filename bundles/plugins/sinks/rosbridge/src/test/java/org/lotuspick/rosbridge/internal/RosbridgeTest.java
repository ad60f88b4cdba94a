package org.lotuspick.rosbridge.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.PoseStream;
import org.lotuspick.api.camera.Rotation;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.pick.GraspPose;
import org.lotuspick.api.pick.Grip;
import org.lotuspick.api.pick.Pair;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.pick.Sphere;
import org.lotuspick.api.pick.Target;
import org.lotuspick.api.sink.Outlet;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Point;
import tools.jackson.databind.JsonNode;

final class RosbridgeTest {
  private static final Image IMAGE = Image.filled(4, 4, 0);
  private static final Instant CAPTURE_TIME = Instant.ofEpochSecond(1_800_000_000, 250_000_000);

  private static final String POSE_MESSAGE =
      """
      {"op": "publish", "topic": "/tool_pose", "msg": {"header": {"stamp": {"sec": 5, "nanosec": %d}, "frame_id": "base_link"},
       "pose": {"position": {"x": %s, "y": 0.0, "z": 1}, "orientation": {"x": 0.0, "y": 0.0, "z": 0.0, "w": 1.0}}}}
      """;

  private final MockRosbridgeServer server = new MockRosbridgeServer();
  private String url;

  @BeforeEach
  void startServer() throws InterruptedException {
    url = server.startAndGetUrl();
  }

  @AfterEach
  void stopServer() throws InterruptedException {
    server.close();
  }

  private Outlet openOutlet() {
    return new RosbridgeSink().open(new Options("", Map.of("url", url)), Path.of(""));
  }

  private static Picks createPicks(Picks.Space referenceFrame) {
    return createPicks(referenceFrame, CAPTURE_TIME);
  }

  private static Picks createPicks(Picks.Space referenceFrame, @Nullable Instant time) {
    Instance pod = new Instance("ripe", 0.75, new Box(0, 0, 2, 2), null);
    Grip grip = new Grip(new Point(1, 1), new Point(1, 1), new Point(1, 0));
    Vector3 position = new Vector3(0.1, -0.2, 1);
    Function<Boolean, GraspPose> graspPoseFactory =
        isInferred ->
            new GraspPose(
                position,
                new Vector3(0.1, -0.25, 1),
                new Vector3(0, -1, 0),
                new Pose(position, new Rotation(0, 0, 0.6, 0.8)),
                0.07,
                isInferred);
    Pair pair = new Pair(pod, pod);
    List<Target> targets =
        List.of(
            new Target(7, pair, grip, graspPoseFactory.apply(false)),
            new Target(8, pair, grip, graspPoseFactory.apply(true)),
            new Target(9, pair, grip, null));
    return new Picks("frame", 4, 4, time, referenceFrame, targets, List.of());
  }

  private void publishPose(double seconds, String x) {
    server.broadcast(POSE_MESSAGE.formatted(Math.round(seconds * 1e9), x));
  }

  @Test
  void publishesMeasuredTargetsWithCaptureTime() throws Exception {
    try (Outlet outlet = openOutlet()) {
      outlet.connect();
      outlet.send(IMAGE, createPicks(Picks.Space.CAMERA));
      outlet.send(IMAGE, createPicks(Picks.Space.BASE));
    }
    List<JsonNode> publishOperations = server.getOperations("publish");
    JsonNode detections = publishOperations.get(0).get("msg");
    assertThat(detections.at("/header/stamp/sec").asLong()).isEqualTo(1_800_000_000);
    assertThat(detections.at("/header/stamp/nanosec").asLong()).isEqualTo(250_000_000);
    assertThat(detections.at("/header/frame_id").asString())
        .isEqualTo("camera_color_optical_frame");
    assertThat(detections.get("detections")).hasSize(1);
    assertThat(detections.at("/detections/0/id").asString()).isEqualTo("7");
    assertThat(detections.at("/detections/0/results/0/hypothesis/class_id").asString())
        .isEqualTo("ripe");
    assertThat(detections.at("/detections/0/bbox/center/position/y").asDouble()).isEqualTo(-0.25);
    assertThat(publishOperations.get(1).at("/msg/poses")).hasSize(1);
    assertThat(publishOperations.get(1).at("/msg/poses/0/position/y").asDouble()).isEqualTo(-0.2);
    assertThat(publishOperations.get(1).at("/msg/poses/0/orientation/w").asDouble())
        .isCloseTo(0.8, within(1e-12));
    assertThat(publishOperations.get(3).at("/msg/header/frame_id").asString())
        .isEqualTo("base_link");
  }

  @Test
  void readvertisesWithoutBacklogAfterDroppedMessage() throws Exception {
    try (Outlet outlet = openOutlet()) {
      outlet.connect();
      server.droppedTopics.add("/lotuspick/detections");
      assertThatThrownBy(() -> outlet.send(IMAGE, createPicks(Picks.Space.BASE)))
          .hasMessage("rosbridge did not publish on /lotuspick/detections; see its log");
      server.droppedTopics.clear();
      outlet.connect();
      outlet.send(IMAGE, createPicks(Picks.Space.BASE));
    }
    assertThat(server.getOperations("advertise"))
        .hasSize(4)
        .allMatch(operation -> operation.path("queue_size").asInt() == 1);
    assertThat(server.getOperations("publish")).hasSize(4);
  }

  @Test
  void publishesFruitCentersOnSeparateTopic() throws Exception {
    Instance berry = new Instance("berry", 0.9, new Box(0, 0, 2, 2), null);
    Map<Instance, Sphere> spheres = Map.of(berry, new Sphere(new Vector3(0, 0, 0.2), 0.015));
    Options options = new Options("", Map.of("url", url, "centers", "/centers"));
    try (Outlet outlet = new RosbridgeSink().open(options, Path.of(""))) {
      outlet.connect();
      outlet.send(
          IMAGE,
          new Picks(
              "frame",
              4,
              4,
              CAPTURE_TIME,
              Picks.Space.CAMERA,
              null,
              List.of(),
              List.of(berry),
              spheres,
              Map.of()));
    }
    JsonNode publishOperation = server.getOperations("publish").getLast();
    assertThat(publishOperation.get("topic").asString()).isEqualTo("/centers");
    assertThat(publishOperation.at("/msg/poses/0/position/z").asDouble()).isEqualTo(0.2);
  }

  @Test
  void rejectsPosesInMillimeters() {
    try (PoseStream poseStream = new RosbridgePoseSource().open(url, Options.none())) {
      await().until(() -> server.getOperations("subscribe").size() == 1);
      publishPose(0, "450.0");
      await()
          .untilAsserted(() ->
              assertThatThrownBy(() -> poseStream.at(Instant.ofEpochSecond(5)))
                  .hasMessageContaining("millimeters"));
    }
  }

  @Test
  void propagatesServerError() throws Exception {
    try (Outlet outlet = openOutlet()) {
      outlet.connect();
      server.broadcast(
          "{\"op\": \"status\", \"level\": \"error\", \"msg\": \"no module vision_msgs\"}");
      assertThatThrownBy(() -> outlet.send(IMAGE, createPicks(Picks.Space.BASE)))
          .hasMessageContaining("no module vision_msgs");
    }
  }

  @Test
  void rejectsInvalidUrlsAndTopics() {
    assertThatThrownBy(() -> RosbridgeConnection.parseUrl("localhost:9090"))
        .hasMessageContaining("ws://");
    assertThatThrownBy(() ->
            new Options("", Map.of("poses", "/a b"))
                .get(RosbridgeConnection.declareTopic("poses", "")))
        .hasMessageContaining("a topic");
  }

  @Test
  void rejectsPosesWithDifferentFrameId() {
    Options options = new Options("", Map.of("baseFrame", "base"));
    try (PoseStream poseStream = new RosbridgePoseSource().open(url, options)) {
      await().until(() -> server.getOperations("subscribe").size() == 1);
      publishPose(0, "1.0");
      await()
          .untilAsserted(() ->
              assertThatThrownBy(() -> poseStream.at(Instant.ofEpochSecond(5)))
                  .hasMessageContaining("'base_link', not 'base'"));
    }
  }

  @Test
  void clearsPoseBufferWhenClockJumpsBackward() {
    Instant startTime = Instant.ofEpochSecond(5);
    try (PoseStream poseStream = new RosbridgePoseSource().open(url, Options.none())) {
      await().until(() -> server.getOperations("subscribe").size() == 1);
      publishPose(0.1, "9.0");
      publishPose(0, "1.0");
      await().ignoreExceptions().until(() -> poseStream.at(startTime).isPresent());
      assertThat(poseStream.at(startTime.plusMillis(50))).isEmpty();
    }
  }

  @Test
  void interpolatesWithoutExtrapolatingAcrossReconnect() {
    Instant startTime = Instant.ofEpochSecond(5);
    try (PoseStream poseStream = new RosbridgePoseSource().open(url, Options.none())) {
      await().until(() -> server.getOperations("subscribe").size() == 1);
      assertThat(server.getOperations("subscribe").getFirst().get("type").asString())
          .isEqualTo("geometry_msgs/msg/PoseStamped");
      publishPose(0, "1.0");
      publishPose(0.1, "2.0");
      await().ignoreExceptions().until(() -> poseStream.at(startTime.plusMillis(25)).isPresent());
      assertThat(poseStream.at(startTime.plusMillis(25)).orElseThrow().position())
          .isEqualTo(new Vector3(1.25, 0, 1));
      assertThat(poseStream.at(startTime.plusMillis(150))).isEmpty();

      publishPose(0.2, "null");
      await().until(() -> server.getOperations("subscribe").size() == 2);
      assertThatThrownBy(() -> poseStream.at(startTime.plusMillis(150)))
          .hasMessageContaining("pose.position.x");
      publishPose(0.2, "4.0");
      await()
          .ignoreExceptions()
          .until(() -> poseStream.at(startTime.plusMillis(150)).orElseThrow().position().x() == 3);
    }
  }

  @Test
  void acknowledgesFrameWithoutTimestampByContent() throws Exception {
    Picks picks = createPicks(Picks.Space.BASE, null);
    try (Outlet outlet = openOutlet()) {
      outlet.connect();
      server.echoMapper = text -> text.replace("1.0", "1");
      outlet.send(IMAGE, picks);

      // Another frame's message, and then a disconnect, so that the test need not time out.
      server.echoMapper = text -> text.replace("-0.2", "0.3");
      Thread.startVirtualThread(() -> {
        await().until(() -> server.getOperations("publish").size() == 4);
        server.getConnections().forEach(client -> client.close());
      });
      assertThatThrownBy(() -> outlet.send(IMAGE, picks)).hasMessageContaining("closed");
    }
  }

  @Test
  void reportsErrorThrownByPublishHandler() throws Exception {
    try (var connection =
        new RosbridgeConnection(
            URI.create(url),
            (_, _) -> {
              throw new NoClassDefFoundError("org/example/Missing");
            })) {
      connection.ping();
      publishPose(0, "1.0");
      assertThatThrownBy(connection::ping)
          .hasMessageContaining("NoClassDefFoundError: org/example/Missing");
    }
  }

  @Test
  void reportsListenerCrashOnceAfterPosesResume() {
    Instant time = Instant.ofEpochSecond(5);
    try (PoseStream poseStream = new RosbridgePoseSource().open(url, Options.none())) {
      await().until(() -> server.getOperations("subscribe").size() == 1);
      publishPose(0, "1.0");
      // A timestamp beyond the range of Instant.
      server.broadcast(POSE_MESSAGE.formatted(0, "1.0").replace("5,", Long.MAX_VALUE + ","));
      await().until(() -> server.getOperations("subscribe").size() == 2);
      publishPose(0.1, "2.0");
      assertThatThrownBy(() -> poseStream.at(time)).hasMessageContaining("DateTimeException");
      assertThat(poseStream.at(time.plusMillis(50))).isPresent();
    }
  }
}
