package org.lotuspick.pond.internal.render;

import org.lotuspick.api.camera.Vector3;

/// A pinhole camera with a pose in the scene.
///
/// @param rightAxis the camera's x axis in the scene frame; `downAxis` is y and `forwardAxis` is z
/// @param focalLength in pixels; the principal point is the image center
public record PinholeCamera(
    Vector3 position,
    Vector3 rightAxis,
    Vector3 downAxis,
    Vector3 forwardAxis,
    int width,
    int height,
    double focalLength) {
  /// Creates a camera that points at `target`, rotated by `roll` radians about its optical axis.
  public static PinholeCamera lookAt(
      Vector3 position, Vector3 target, double roll, int width, int height, double focalLength) {
    Vector3 forwardAxis = target.minus(position).normalize();
    Vector3 rightAxis =
        forwardAxis.cross(new Vector3(Math.sin(roll), 0, Math.cos(roll))).normalize();
    return new PinholeCamera(
        position, rightAxis, forwardAxis.cross(rightAxis), forwardAxis, width, height, focalLength);
  }

  /// Transforms `point` from the scene frame to the camera's optical frame.
  public Vector3 toCameraFrame(Vector3 point) {
    Vector3 offset = point.minus(position);
    return new Vector3(offset.dot(rightAxis), offset.dot(downAxis), offset.dot(forwardAxis));
  }

  /// Returns the ray through pixel (`x`, `y`) in the scene frame, scaled to a depth of 1 m.
  public Vector3 getRayDirection(double x, double y) {
    return forwardAxis
        .plus(rightAxis.times((x - width / 2.0) / focalLength))
        .plus(downAxis.times((y - height / 2.0) / focalLength));
  }

  /// Returns this camera reflected in the water plane, downscaled by `downscaleFactor`.
  PinholeCamera createReflection(int downscaleFactor) {
    return new PinholeCamera(
        negateZ(position),
        negateZ(rightAxis),
        negateZ(downAxis),
        negateZ(forwardAxis),
        Math.ceilDiv(width, downscaleFactor),
        Math.ceilDiv(height, downscaleFactor),
        focalLength / downscaleFactor);
  }

  private static Vector3 negateZ(Vector3 vector) {
    return new Vector3(vector.x(), vector.y(), -vector.z());
  }
}
