package org.lotuspick.pond.internal.scene;

import java.util.random.RandomGenerator;
import org.lotuspick.api.camera.Vector3;

/// An orthonormal frame with `direction` as its z axis, in which a plant organ is modeled.
record LocalFrame(Vector3 origin, Vector3 direction, Vector3 xAxis, Vector3 yAxis) {
  static final Vector3 UP = new Vector3(0, 0, 1);

  static LocalFrame of(Vector3 origin, Vector3 direction) {
    Vector3 unitDirection = direction.normalize();
    // No organ is parallel to this reference vector, so adjacent rings never twist.
    Vector3 xAxis = unitDirection.cross(new Vector3(0.01, 1, 0)).normalize();
    return new LocalFrame(origin, unitDirection, xAxis, unitDirection.cross(xAxis));
  }

  /// Samples an upward unit vector with a slope of at most `maxSlope` along x and along y.
  static Vector3 sampleUpDirection(double maxSlope, RandomGenerator random) {
    return new Vector3(
            random.nextDouble(-maxSlope, maxSlope), random.nextDouble(-maxSlope, maxSlope), 1)
        .normalize();
  }

  /// Returns the point at these cylindrical coordinates, in the scene frame.
  Vector3 getPoint(double angle, double radius, double height) {
    return origin
        .plus(xAxis.times(radius * Math.cos(angle)))
        .plus(yAxis.times(radius * Math.sin(angle)))
        .plus(direction.times(height));
  }
}
