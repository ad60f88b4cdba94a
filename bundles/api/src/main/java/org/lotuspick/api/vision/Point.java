package org.lotuspick.api.vision;

/// A point in an image, in pixels.
public record Point(double x, double y) {
  /// The Euclidean distance to `other`, in pixels.
  public double distanceTo(Point other) {
    return Math.sqrt((x - other.x) * (x - other.x) + (y - other.y) * (y - other.y));
  }
}
