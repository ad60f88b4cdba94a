package org.lotuspick.rosbridge.internal;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.java_websocket.WebSocket;
import org.java_websocket.handshake.ClientHandshake;
import org.java_websocket.server.WebSocketServer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// A loopback rosbridge server that validates operations against the protocol and messages against
/// the ROS 2 definitions. Like the real one, it replies to every ping and drops messages silently.
final class MockRosbridgeServer extends WebSocketServer implements AutoCloseable {
  private static final Map<String, String> FIELDS_BY_TYPE =
      Map.ofEntries(
          Map.entry("vision_msgs/msg/Detection3DArray", "header:Header detections:Detection3D[]"),
          Map.entry("geometry_msgs/msg/PoseArray", "header:Header poses:Pose[]"),
          Map.entry(
              "Detection3D",
              "header:Header results:ObjectHypothesisWithPose[] bbox:BoundingBox3D id:string"),
          Map.entry(
              "ObjectHypothesisWithPose", "hypothesis:ObjectHypothesis pose:PoseWithCovariance"),
          Map.entry("ObjectHypothesis", "class_id:string score:float64"),
          Map.entry("PoseWithCovariance", "pose:Pose covariance:float64[36]"),
          Map.entry("BoundingBox3D", "center:Pose size:Vector3"),
          Map.entry("Pose", "position:Vector3 orientation:Quaternion"),
          Map.entry("Vector3", "x:float64 y:float64 z:float64"),
          Map.entry("Quaternion", "x:float64 y:float64 z:float64 w:float64"),
          Map.entry("Header", "stamp:Time frame_id:string"),
          Map.entry("Time", "sec:int32 nanosec:int32"));

  final List<JsonNode> operations = new CopyOnWriteArrayList<>();
  final List<Throwable> violations = new CopyOnWriteArrayList<>();
  final Set<String> droppedTopics = ConcurrentHashMap.newKeySet();

  /// Replaces each message that is sent back, as another publisher's message would.
  volatile UnaryOperator<String> echoMapper = UnaryOperator.identity();

  private final Set<String> subscribedTopics = ConcurrentHashMap.newKeySet();
  private final CountDownLatch startLatch = new CountDownLatch(1);

  MockRosbridgeServer() {
    super(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1);
  }

  String startAndGetUrl() throws InterruptedException {
    start();
    startLatch.await();
    return "ws://127.0.0.1:" + getPort();
  }

  List<JsonNode> getOperations(String operationName) {
    return operations.stream()
        .filter(operation -> operation.get("op").asString().equals(operationName))
        .toList();
  }

  @Override
  public void onOpen(WebSocket client, ClientHandshake handshake) {
    client.setAttachment(new HashMap<String, String>());
  }

  @Override
  public void onMessage(WebSocket client, String text) {
    Map<String, String> advertisedTypes = client.getAttachment();
    JsonNode operation = JsonMapper.shared().readTree(text);
    operations.add(operation);
    try {
      String topic = operation.required("topic").stringValue();
      switch (operation.required("op").stringValue()) {
        case "advertise" -> advertisedTypes.put(topic, operation.required("type").stringValue());
        case "subscribe" -> subscribedTopics.add(topic);
        case "publish" -> {
          assertMatchesType(
              operation.required("msg"),
              requireNonNull(advertisedTypes.get(topic), "not advertised"));
          if (subscribedTopics.contains(topic) && !droppedTopics.contains(topic)) {
            broadcast(echoMapper.apply(text), List.of(client));
          }
        }
        default -> throw new AssertionError("unknown operation " + text);
      }
    } catch (AssertionError | RuntimeException e) {
      violations.add(e);
    }
  }

  private static void assertMatchesType(JsonNode value, String type) {
    if (type.endsWith("]")) {
      assertThat(
              value.isArray() && (type.endsWith("[]") || type.endsWith("[" + value.size() + "]")))
          .as(type)
          .isTrue();
      value.forEach(item -> assertMatchesType(item, type.substring(0, type.indexOf('['))));
      return;
    }
    switch (type) {
      case "string" -> assertThat(value.isString()).as("%s is a string", value).isTrue();
      case "int32" -> assertThat(value.isInt()).as("%s is an int32", value).isTrue();
      case "float64" -> assertThat(value.isDouble()).as("%s is a float64", value).isTrue();
      default -> {
        Map<String, String> fields =
            Stream.of(FIELDS_BY_TYPE.get(type).split(" "))
                .map(field -> field.split(":"))
                .collect(Collectors.toMap(field -> field[0], field -> field[1]));
        assertThat(value.propertyNames()).containsExactlyInAnyOrderElementsOf(fields.keySet());
        fields.forEach((name, fieldType) -> assertMatchesType(value.get(name), fieldType));
      }
    }
  }

  @Override
  public void onClose(WebSocket client, int code, String reason, boolean remote) {}

  @Override
  public void onError(WebSocket client, Exception error) {}

  @Override
  public void onStart() {
    startLatch.countDown();
  }

  @Override
  public void close() throws InterruptedException {
    stop(100);
    assertThat(violations).isEmpty();
  }
}
