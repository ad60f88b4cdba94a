package org.lotuspick.api.camera;

import org.lotuspick.api.vision.Point;

/// A camera's intrinsic parameters, which map rays to pixels.
///
/// `cx` and `cy` follow librealsense and OpenCV, with the first pixel's center at (0, 0). [Point]
/// arguments and results have it at (0.5, 0.5), as everywhere in this API.
public record Intrinsics(
    int width, int height, double fx, double fy, double cx, double cy, Distortion distortion) {
  /// Requires a positive size, positive focal lengths and finite values.
  public Intrinsics {
    if (width <= 0 || height <= 0 || !(fx > 0 && fy > 0 && Double.isFinite(fx + fy + cx + cy))) {
      throw new IllegalArgumentException("width, height, fx and fy must be positive and finite");
    }
  }

  /// Creates intrinsics without distortion.
  public Intrinsics(int width, int height, double fx, double fy, double cx, double cy) {
    this(width, height, fx, fy, cx, cy, Distortion.NONE);
  }

  /// Projects `cameraPoint`, which must have a positive z, to pixel coordinates.
  public Point project(Vector3 cameraPoint) {
    Point distortedPoint =
        distortion.distort(cameraPoint.x() / cameraPoint.z(), cameraPoint.y() / cameraPoint.z());
    return new Point(distortedPoint.x() * fx + cx + 0.5, distortedPoint.y() * fy + cy + 0.5);
  }

  /// Returns the 3D point that projects to `pixel` and whose z is `depth`.
  public Vector3 deproject(Point pixel, double depth) {
    Point ray = distortion.undistort((pixel.x() - 0.5 - cx) / fx, (pixel.y() - 0.5 - cy) / fy);
    return new Vector3(ray.x() * depth, ray.y() * depth, depth);
  }
}
