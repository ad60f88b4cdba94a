package org.lotuspick.formats.internal.files;

import org.lotuspick.api.data.Affine;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Point;

/// Shapes that several labeling tools draw. Angles are in degrees, clockwise on the screen.
public final class Geometry {
  /// The polygon approximation has 0.04% less area than the ellipse.
  private static final int ELLIPSE_VERTEX_COUNT = 128;

  private Geometry() {}

  /// Creates a box from two opposite corners in any order.
  public static Box createBox(double x1, double y1, double x2, double y2) {
    return new Box(Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2));
  }

  /// The axis-aligned box that encloses a box after its rotation about `pivot`.
  public static Label rotateBox(Box box, Point pivot, double degrees) {
    return new Label(0, degrees == 0 ? box : createRotation(pivot, degrees).apply(box), null);
  }

  /// The enclosing box after a rotation about the box's center, as CVAT stores it.
  public static Label rotateBox(Box box, double degrees) {
    return rotateBox(box, box.centre(), degrees);
  }

  public static Label createEllipse(Point center, double radiusX, double radiusY, double degrees) {
    double[] xy = new double[2 * ELLIPSE_VERTEX_COUNT];
    for (int i = 0; i < xy.length; i += 2) {
      xy[i] = center.x() + radiusX * Math.cos(Math.PI * i / ELLIPSE_VERTEX_COUNT);
      xy[i + 1] = center.y() + radiusY * Math.sin(Math.PI * i / ELLIPSE_VERTEX_COUNT);
    }
    Region polygon = Region.fromPolygon(xy);
    return Label.of(0, degrees == 0 ? polygon : polygon.transform(createRotation(center, degrees)));
  }

  private static Affine createRotation(Point pivot, double degrees) {
    Affine rotation = Affine.turn(Math.toRadians(degrees));
    if (degrees % 90 == 0) {
      // The cosine of a right angle is not exactly 0 in floating point.
      double cos = Math.rint(rotation.xx());
      double sin = Math.rint(rotation.yx());
      rotation = new Affine(cos, -sin, 0, sin, cos, 0);
    }
    return Affine.shift(-pivot.x(), -pivot.y())
        .then(rotation)
        .then(Affine.shift(pivot.x(), pivot.y()));
  }
}
