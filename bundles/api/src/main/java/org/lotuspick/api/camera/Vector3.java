package org.lotuspick.api.camera;

import java.util.List;

/// A 3D point or direction.
public record Vector3(double x, double y, double z) {
  /// The origin.
  public static final Vector3 ZERO = new Vector3(0, 0, 0);

  /// The vector sum.
  public Vector3 plus(Vector3 other) {
    return new Vector3(x + other.x, y + other.y, z + other.z);
  }

  /// The vector from `other` to this point.
  public Vector3 minus(Vector3 other) {
    return new Vector3(x - other.x, y - other.y, z - other.z);
  }

  /// The vector scaled by `factor`.
  public Vector3 times(double factor) {
    return new Vector3(x * factor, y * factor, z * factor);
  }

  /// The dot product.
  public double dot(Vector3 other) {
    return x * other.x + y * other.y + z * other.z;
  }

  /// The right-handed cross product.
  public Vector3 cross(Vector3 other) {
    return new Vector3(
        y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x);
  }

  /// The Euclidean norm.
  public double norm() {
    return Math.sqrt(dot(this));
  }

  /// The Euclidean distance to `other`.
  public double distanceTo(Vector3 other) {
    return minus(other).norm();
  }

  /// Returns the unit vector in this direction. This vector must be nonzero.
  public Vector3 normalize() {
    return times(1 / norm());
  }

  /// Linear interpolation to `other` by `fraction`.
  public Vector3 lerp(Vector3 other, double fraction) {
    return plus(other.minus(this).times(fraction));
  }

  /// Returns `[x, y, z]`.
  public List<Double> toList() {
    return List.of(x, y, z);
  }
}
