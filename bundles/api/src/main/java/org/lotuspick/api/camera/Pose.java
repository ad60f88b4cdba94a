package org.lotuspick.api.camera;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.lotuspick.api.part.Options;

/// The pose of a body in a parent frame. Equivalently, the rigid transform from the body's local
/// coordinates to the parent's.
public record Pose(Vector3 position, Rotation orientation) {
  /// The identity transform.
  public static final Pose IDENTITY = new Pose(Vector3.ZERO, Rotation.IDENTITY);

  /// In meters. It exceeds any arm's reach, but almost every position in mm or cm exceeds it.
  public static final double MAX_REACH = 20;

  /// Parses the format of [#toMap], with [#MAX_REACH] as the maximum distance.
  public static Pose read(Options section) {
    return read(section, MAX_REACH);
  }

  /// Parses the format of [#toMap], with an optional `unit` for the position.
  ///
  /// @param maxDistance in meters; a position beyond it is rejected unless `unit` is specified
  public static Pose read(Options section, double maxDistance) {
    List<Double> xyz = section.numbers("position", List.of());
    List<Double> xyzw = section.numbers("orientation", List.of());
    if (xyz.size() != 3) {
      throw section.invalid("position", "[x, y, z] in meters");
    }
    if (xyzw.size() != 4
        || !Rotation.isUnitQuaternion(xyzw.get(0), xyzw.get(1), xyzw.get(2), xyzw.get(3))) {
      throw section.invalid("orientation", "a quaternion [x, y, z, w] of length 1");
    }
    Vector3 position = new Vector3(xyz.get(0), xyz.get(1), xyz.get(2));
    if (section.value("unit").isEmpty() && position.norm() > maxDistance) {
      throw section.invalid(
          "position",
          "in meters and within %s m of the origin (for millimeters, set unit to mm)"
              .formatted(Math.round(maxDistance)));
    }
    double metersPerUnit =
        switch (section.choice("unit", "m", "cm", "mm")) {
          case "mm" -> 0.001;
          case "cm" -> 0.01;
          default -> 1;
        };
    return new Pose(
        position.times(metersPerUnit),
        new Rotation(xyzw.get(0), xyzw.get(1), xyzw.get(2), xyzw.get(3)));
  }

  /// The file format: `position` as [x, y, z] and `orientation` as [x, y, z, w].
  public Map<String, List<Double>> toMap() {
    Map<String, List<Double>> map = new LinkedHashMap<>();
    map.put("position", position.toList());
    map.put("orientation", orientation.toList());
    return map;
  }

  /// Transforms `localPoint` from the body's frame to the parent frame.
  public Vector3 apply(Vector3 localPoint) {
    return orientation.apply(localPoint).plus(position);
  }

  /// Transforms `localPose` to the parent frame, as in `armInBase.times(cameraOnArm)`.
  public Pose times(Pose localPose) {
    return new Pose(apply(localPose.position), orientation.times(localPose.orientation));
  }

  /// The inverse transform: the pose of the parent frame in the body's frame.
  public Pose inverse() {
    Rotation inverseRotation = orientation.inverse();
    return new Pose(inverseRotation.apply(position).times(-1), inverseRotation);
  }

  /// Interpolates to `other` by `fraction`: linearly in position, and by slerp in orientation.
  public Pose towards(Pose other, double fraction) {
    return new Pose(
        position.lerp(other.position, fraction), orientation.slerp(other.orientation, fraction));
  }
}
