package org.lotuspick.api.camera;

import java.util.List;

/// A 3D rotation as a unit quaternion in ROS's order. The components are normalized.
public record Rotation(double x, double y, double z, double w) {
  /// The identity rotation.
  public static final Rotation IDENTITY = new Rotation(0, 0, 0, 1);

  /// Rejects a zero quaternion and non-finite components.
  public Rotation {
    double norm = Math.sqrt(x * x + y * y + z * z + w * w);
    if (norm == 0 || !Double.isFinite(norm)) {
      throw new IllegalArgumentException("a quaternion must be finite and not zero");
    }
    x /= norm;
    y /= norm;
    z /= norm;
    w /= norm;
  }

  /// Whether the components, as read from a file, have norm 1 within a rounding tolerance.
  public static boolean isUnitQuaternion(double x, double y, double z, double w) {
    return Math.abs(x * x + y * y + z * z + w * w - 1) < 0.03;
  }

  /// A right-handed rotation by `radians` about `axis`, which must be nonzero.
  public static Rotation fromAxisAngle(Vector3 axis, double radians) {
    Vector3 vectorPart = axis.normalize().times(Math.sin(radians / 2));
    return new Rotation(vectorPart.x(), vectorPart.y(), vectorPart.z(), Math.cos(radians / 2));
  }

  /// The rotation whose matrix has the columns `xAxis`, `yAxis` and `zAxis`.
  public static Rotation fromAxes(Vector3 xAxis, Vector3 yAxis, Vector3 zAxis) {
    // Row i is the quaternion scaled by 4 times its component i; the largest is best conditioned.
    double xx = 1 + xAxis.x() - yAxis.y() - zAxis.z();
    double yy = 1 - xAxis.x() + yAxis.y() - zAxis.z();
    double zz = 1 - xAxis.x() - yAxis.y() + zAxis.z();
    double ww = 1 + xAxis.x() + yAxis.y() + zAxis.z();
    double xy = xAxis.y() + yAxis.x();
    double xz = xAxis.z() + zAxis.x();
    double yz = yAxis.z() + zAxis.y();
    double xw = yAxis.z() - zAxis.y();
    double yw = zAxis.x() - xAxis.z();
    double zw = xAxis.y() - yAxis.x();
    double[][] rows = {{xx, xy, xz, xw}, {xy, yy, yz, yw}, {xz, yz, zz, zw}, {xw, yw, zw, ww}};
    int pivot = 3;
    for (int i = 0; i < 3; i++) {
      pivot = rows[i][i] > rows[pivot][pivot] ? i : pivot;
    }
    return new Rotation(rows[pivot][0], rows[pivot][1], rows[pivot][2], rows[pivot][3]);
  }

  /// Rotates `vector`.
  public Vector3 apply(Vector3 vector) {
    Vector3 vectorPart = new Vector3(x, y, z);
    Vector3 doubleCrossProduct = vectorPart.cross(vector).times(2);
    return vector.plus(doubleCrossProduct.times(w)).plus(vectorPart.cross(doubleCrossProduct));
  }

  /// The composition that applies `other` first, then this rotation.
  public Rotation times(Rotation other) {
    return new Rotation(
        w * other.x + x * other.w + y * other.z - z * other.y,
        w * other.y - x * other.z + y * other.w + z * other.x,
        w * other.z + x * other.y - y * other.x + z * other.w,
        w * other.w - x * other.x - y * other.y - z * other.z);
  }

  /// The inverse rotation.
  public Rotation inverse() {
    return new Rotation(-x, -y, -z, w);
  }

  /// The rotation angle in radians, from 0 to π.
  public double computeAngle() {
    return 2 * Math.atan2(new Vector3(x, y, z).norm(), Math.abs(w));
  }

  /// Spherical linear interpolation to `other` by `fraction`, along the shortest arc.
  public Rotation slerp(Rotation other, double fraction) {
    Rotation relativeRotation = inverse().times(other);
    Vector3 axis =
        new Vector3(relativeRotation.x, relativeRotation.y, relativeRotation.z)
            .times(relativeRotation.w < 0 ? -1 : 1);
    return axis.norm() == 0
        ? this
        : times(fromAxisAngle(axis, fraction * relativeRotation.computeAngle()));
  }

  /// Returns `[x, y, z, w]`.
  public List<Double> toList() {
    return List.of(x, y, z, w);
  }
}
