package org.lotuspick.api.camera;

/// Distances along a camera's z axis. The `values` array is shared, not copied.
///
/// @param intrinsics the depth camera's intrinsics, or the color camera's if aligned to color
/// @param depthToColor this camera's pose in the color camera's frame: librealsense's
///   depth-to-color extrinsics
/// @param depthScale meters per raw depth unit
/// @param values unsigned, in row-major order; 0 means invalid depth
public record DepthImage(
    Intrinsics intrinsics, Pose depthToColor, double depthScale, short[] values) {
  /// Requires one value per pixel of `intrinsics`, and a positive, finite `depthScale`.
  public DepthImage {
    if (values.length != (long) intrinsics.width() * intrinsics.height()) {
      throw new IllegalArgumentException(
          "value count %d does not match a %d x %d depth image"
              .formatted(values.length, intrinsics.width(), intrinsics.height()));
    }
    if (!(depthScale > 0 && Double.isFinite(depthScale))) {
      throw new IllegalArgumentException("depthScale must be positive and finite");
    }
  }

  /// Creates a depth image that is aligned to the color camera.
  public DepthImage(Intrinsics intrinsics, double depthScale, short[] values) {
    this(intrinsics, Pose.IDENTITY, depthScale, values);
  }

  /// The depth at (`x`, `y`) in meters; 0 if it is invalid or out of bounds.
  public double metres(int x, int y) {
    return depthScale * getRawValue(x, y);
  }

  /// The depth at (`x`, `y`) in units of [#depthScale]; 0 if it is invalid or out of bounds.
  public int getRawValue(int x, int y) {
    boolean inBounds = x >= 0 && y >= 0 && x < intrinsics.width() && y < intrinsics.height();
    return inBounds ? Short.toUnsignedInt(values[y * intrinsics.width() + x]) : 0;
  }

  /// Whether this image is pixel-aligned to the camera with `colorIntrinsics`.
  public boolean isAlignedTo(Intrinsics colorIntrinsics) {
    return intrinsics.equals(colorIntrinsics) && depthToColor.equals(Pose.IDENTITY);
  }
}
