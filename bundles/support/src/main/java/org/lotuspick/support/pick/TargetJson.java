package org.lotuspick.support.pick;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.pick.GraspPose;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.pick.Sphere;
import org.lotuspick.api.pick.Target;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Point;

/// The JSON schema of targets, as maps, lists, strings and numbers that any JSON library can
/// serialize. Every key is always present, and null if its value is unknown.
public final class TargetJson {
  /// The schema version, incremented when a key is renamed or changes its meaning.
  public static final int VERSION = 1;

  private static final double PIXEL_ROUNDING_SCALE = 1e2;
  private static final double SCORE_ROUNDING_SCALE = 1e4;
  private static final double METER_ROUNDING_SCALE = 1e6;

  private TargetJson() {}

  /// The JSON object of one frame.
  public static Map<String, @Nullable Object> of(Picks picks) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("version", VERSION);
    json.put("source", picks.source());
    json.put("width", picks.width());
    json.put("height", picks.height());
    json.put("time", Objects.toString(picks.time(), null));
    json.put("frame", picks.space().name().toLowerCase(Locale.ROOT));
    json.put("baseFrame", picks.baseFrame());
    json.put(
        "targets", picks.targets().stream().map(target -> describeTarget(target, picks)).toList());
    json.put(
        "unpaired",
        picks.unpaired().stream()
            .map(instance -> describeUnpairedInstance(instance, picks))
            .toList());
    return json;
  }

  /// The JSON object with the class, score and box of `instance`.
  public static Map<String, Object> of(Instance instance) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("class", instance.className());
    json.put("score", roundToScale(instance.score(), SCORE_ROUNDING_SCALE));
    json.put("box", toPixelList(instance.box()));
    return json;
  }

  private static Map<String, @Nullable Object> describeUnpairedInstance(
      Instance instance, Picks picks) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.putAll(of(instance));
    json.put("reason", Objects.toString(picks.unpairedReasons().get(instance), null));
    putSphere(json, picks.spheres().get(instance));
    return json;
  }

  private static void putSphere(Map<String, @Nullable Object> json, @Nullable Sphere sphere) {
    json.put("keyPosition", sphere == null ? null : toMeterList(sphere.center()));
    json.put(
        "diameter",
        sphere == null ? null : roundToScale(2 * sphere.radius(), METER_ROUNDING_SCALE));
  }

  private static Map<String, @Nullable Object> describeTarget(Target target, Picks picks) {
    GraspPose pose = target.placement();
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("id", target.id());
    json.put("class", target.getClassName());
    json.put("confidence", roundToScale(target.computeConfidence(), SCORE_ROUNDING_SCALE));
    json.put("time", Objects.toString(picks.time(), null));
    json.put("box", toPixelList(target.pair().fruit().box()));
    json.put("pickingPoint", toPixelList(target.grip().pickingPoint()));
    json.put("keyPoint", toPixelList(target.grip().keyPoint()));
    json.put("position", pose == null ? null : toMeterList(pose.position()));
    json.put("inferred", pose != null && pose.inferred());
    json.put("reason", Objects.toString(target.reason(), null));
    Vector3 keyPosition = pose == null ? null : pose.keyPosition();
    json.put("keyPosition", keyPosition == null ? null : toMeterList(keyPosition));
    json.put("direction", pose == null ? null : toMeterList(pose.direction()));
    json.put("approach", pose == null ? null : toPoseJson(pose.approach()));
    json.put("diameter", pose == null ? null : roundToScale(pose.diameter(), METER_ROUNDING_SCALE));
    if (pose == null) {
      putSphere(json, picks.spheres().get(target.pair().fruit()));
    }
    return json;
  }

  private static Map<String, Object> toPoseJson(Pose pose) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("position", toMeterList(pose.position()));
    json.put("orientation", roundToScale(pose.orientation().toList(), METER_ROUNDING_SCALE));
    return json;
  }

  private static List<Double> toPixelList(Box box) {
    return roundToScale(List.of(box.x1(), box.y1(), box.x2(), box.y2()), PIXEL_ROUNDING_SCALE);
  }

  private static List<Double> toPixelList(Point point) {
    return roundToScale(List.of(point.x(), point.y()), PIXEL_ROUNDING_SCALE);
  }

  private static List<Double> toMeterList(Vector3 vector) {
    return roundToScale(vector.toList(), METER_ROUNDING_SCALE);
  }

  private static List<Double> roundToScale(List<Double> numbers, double scale) {
    return numbers.stream().map(number -> roundToScale(number, scale)).toList();
  }

  private static double roundToScale(double number, double scale) {
    return Math.round(number * scale) / scale;
  }
}
