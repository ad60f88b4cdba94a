package org.lotuspick.robust.internal;

import java.util.Optional;
import org.lotuspick.api.vision.Point;

/// A unit vector in image coordinates.
record UnitVector2(double x, double y) {
  /// Empty if `from` equals `to`.
  static Optional<UnitVector2> fromPoints(Point from, Point to) {
    double length = from.distanceTo(to);
    return length == 0
        ? Optional.empty()
        : Optional.of(new UnitVector2((to.x() - from.x()) / length, (to.y() - from.y()) / length));
  }

  /// Translates `origin` along this vector and perpendicular to it; the offsets are in pixels.
  Point offsetPoint(Point origin, double axialOffset, double lateralOffset) {
    return new Point(
        origin.x() + axialOffset * x - lateralOffset * y,
        origin.y() + axialOffset * y + lateralOffset * x);
  }

  /// The distance in pixels from `point` to the ray from `origin` along this vector.
  double computeRayDistance(Point origin, Point point) {
    double dx = point.x() - origin.x();
    double dy = point.y() - origin.y();
    return dx * x + dy * y > 0 ? Math.abs(dx * y - dy * x) : Math.hypot(dx, dy);
  }
}
