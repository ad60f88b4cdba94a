package org.lotuspick.api.data;

import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Point;

/// The affine transform from (x, y) to (xx·x + xy·y + dx, yx·x + yy·y + dy).
public record Affine(double xx, double xy, double dx, double yx, double yy, double dy) {
  /// A translation by `dx` to the right and `dy` down.
  public static Affine shift(double dx, double dy) {
    return new Affine(1, 0, dx, 0, 1, dy);
  }

  /// A scaling about the origin; a negative factor mirrors.
  public static Affine scale(double x, double y) {
    return new Affine(x, 0, 0, 0, y, 0);
  }

  /// A rotation about the origin, clockwise in image coordinates.
  public static Affine turn(double radians) {
    double cos = Math.cos(radians);
    double sin = Math.sin(radians);
    return new Affine(cos, -sin, 0, sin, cos, 0);
  }

  /// The composition that applies this transform, then `nextTransform`.
  public Affine then(Affine nextTransform) {
    return new Affine(
        nextTransform.xx * xx + nextTransform.xy * yx,
        nextTransform.xx * xy + nextTransform.xy * yy,
        nextTransform.x(dx, dy),
        nextTransform.yx * xx + nextTransform.yy * yx,
        nextTransform.yx * xy + nextTransform.yy * yy,
        nextTransform.y(dx, dy));
  }

  /// The inverse transform. This transform must not be singular.
  public Affine inverse() {
    double determinant = xx * yy - xy * yx;
    return shift(-dx, -dy)
        .then(
            new Affine(
                yy / determinant, -xy / determinant, 0, -yx / determinant, xx / determinant, 0));
  }

  /// The x coordinate of the transformed point (`x`, `y`).
  public double x(double x, double y) {
    return xx * x + xy * y + dx;
  }

  /// The y coordinate of the transformed point (`x`, `y`).
  public double y(double x, double y) {
    return yx * x + yy * y + dy;
  }

  /// The axis-aligned bounding box of the transformed ellipse inscribed in `box`. A rotation
  /// preserves a circular fruit's box, whereas [#apply] would enlarge its sides by up to 41%.
  public Box applyToEllipse(Box box) {
    Point center = box.centre();
    return Box.around(
        x(center.x(), center.y()),
        y(center.x(), center.y()),
        Math.hypot(xx * box.width(), xy * box.height()),
        Math.hypot(yx * box.width(), yy * box.height()));
  }

  /// The axis-aligned bounding box of the transformed `box`.
  public Box apply(Box box) {
    Point center = box.centre();
    return Box.around(
        x(center.x(), center.y()),
        y(center.x(), center.y()),
        Math.abs(xx) * box.width() + Math.abs(xy) * box.height(),
        Math.abs(yx) * box.width() + Math.abs(yy) * box.height());
  }
}
