package org.lotuspick.rosbridge.internal;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Rotation;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.pick.GraspPose;
import org.lotuspick.api.pick.Sphere;
import org.lotuspick.api.pick.Target;
import tools.jackson.databind.JsonNode;

/// ROS 2 messages in rosbridge's JSON form. `vision_msgs` is version 4, as in Humble and later.
/// [Pose], [Vector3] and [Rotation] already have the field names of `geometry_msgs`.
final class RosMessages {
  static final String DETECTION_ARRAY_TYPE = "vision_msgs/msg/Detection3DArray";
  static final String POSE_ARRAY_TYPE = "geometry_msgs/msg/PoseArray";
  static final String POSE_STAMPED_TYPE = "geometry_msgs/msg/PoseStamped";

  /// REP 105's name for the frame of a robot's base.
  static final String DEFAULT_BASE_FRAME = "base_link";

  /// ROS writes an unknown covariance as zeros.
  private static final List<Double> UNKNOWN_COVARIANCE = Collections.nCopies(36, 0.0);

  private RosMessages() {}

  static Map<String, Object> createHeader(Instant time, String frameId) {
    var stamp = Map.of("sec", time.getEpochSecond(), "nanosec", time.getNano());
    return Map.of("stamp", stamp, "frame_id", frameId);
  }

  static Map<String, Object> createGraspPoseArray(
      Map<String, Object> header, List<Target> targets) {
    Stream<GraspPose> poses =
        targets.stream().flatMap(target -> target.findMeasuredPose().stream());
    return Map.of("header", header, "poses", poses.map(GraspPose::approach).toList());
  }

  /// A `PoseArray` of the fruit centers, with the identity orientation.
  static Map<String, Object> createCenterPoseArray(
      Map<String, Object> header, Collection<Sphere> spheres) {
    Stream<Pose> poses =
        spheres.stream().map(sphere -> new Pose(sphere.center(), Rotation.IDENTITY));
    return Map.of("header", header, "poses", poses.toList());
  }

  static Map<String, Object> createDetectionArray(
      Map<String, Object> header, List<Target> targets) {
    List<Map<String, Object>> detections = new ArrayList<>();
    for (Target target : targets) {
      target
          .findMeasuredPose()
          .ifPresent(pose -> detections.add(createDetection(header, target, pose)));
    }
    return Map.of("header", header, "detections", detections);
  }

  /// The hypothesis holds the gripper's pose, and the box encloses the fruit.
  private static Map<String, Object> createDetection(
      Map<String, Object> header, Target target, GraspPose graspPose) {
    Vector3 center = Objects.requireNonNullElse(graspPose.keyPosition(), graspPose.position());
    double size = graspPose.diameter();
    var hypothesis = Map.of("class_id", target.getClassName(), "score", target.computeConfidence());
    var pose = Map.of("pose", graspPose.approach(), "covariance", UNKNOWN_COVARIANCE);
    var results = List.of(Map.of("hypothesis", hypothesis, "pose", pose));
    Pose boxPose = new Pose(center, graspPose.approach().orientation());
    var box = Map.of("center", boxPose, "size", new Vector3(size, size, size));
    return Map.of(
        "header", header, "id", Long.toString(target.id()), "results", results, "bbox", box);
  }

  /// The `frame_id` in the header of `message`; empty if absent.
  static String readFrameId(JsonNode message) {
    return message.at("/header/frame_id").asString("");
  }

  /// The `stamp` in the header of `message`.
  static Instant readTimestamp(JsonNode message) {
    return Instant.ofEpochSecond(
        readNumberField(message, "header/stamp/sec").longValue(),
        readNumberField(message, "header/stamp/nanosec").longValue());
  }

  /// The pose of a `PoseStamped`. A missing number is an error, never a zero.
  static Pose readPose(JsonNode message) {
    double[] p = readNumbers(message, "pose/position/", "x", "y", "z");
    double[] q = readNumbers(message, "pose/orientation/", "x", "y", "z", "w");
    return new Pose(new Vector3(p[0], p[1], p[2]), new Rotation(q[0], q[1], q[2], q[3]));
  }

  private static double[] readNumbers(JsonNode message, String prefix, String... names) {
    return Stream.of(names)
        .mapToDouble(name -> readNumberField(message, prefix + name).doubleValue())
        .toArray();
  }

  private static JsonNode readNumberField(JsonNode message, String path) {
    JsonNode field = message.at("/" + path);
    if (!field.isNumber()) {
      throw new BadInputException(
          "a message's %s is not a number: %s".formatted(path.replace('/', '.'), field));
    }
    return field;
  }
}
