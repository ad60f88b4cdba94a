package org.lotuspick.api.vision;

/// An axis-aligned rectangle from (x1, y1) to (x2, y2), in pixels.
public record Box(double x1, double y1, double x2, double y2) {
  /// Creates a box from its center and size.
  public static Box around(double centerX, double centerY, double width, double height) {
    return new Box(
        centerX - width / 2, centerY - height / 2, centerX + width / 2, centerY + height / 2);
  }

  /// The width in pixels.
  public double width() {
    return x2 - x1;
  }

  /// The height in pixels.
  public double height() {
    return y2 - y1;
  }

  /// The area in square pixels.
  public double area() {
    return width() * height();
  }

  /// The center point.
  public Point centre() {
    return new Point((x1 + x2) / 2, (y1 + y2) / 2);
  }

  /// Clips this box to a `width` x `height` image.
  public Box clip(double width, double height) {
    return within(new Box(0, 0, width, height));
  }

  /// Clips this box to `clipBox`; the result has zero area if they are disjoint.
  public Box within(Box clipBox) {
    return new Box(
        Math.clamp(x1, clipBox.x1, clipBox.x2),
        Math.clamp(y1, clipBox.y1, clipBox.y2),
        Math.clamp(x2, clipBox.x1, clipBox.x2),
        Math.clamp(y2, clipBox.y1, clipBox.y2));
  }

  /// Expands this box about its center until its width and height are at least `minSize`.
  public Box widened(double minSize) {
    double marginX = Math.max(0, minSize - width()) / 2;
    double marginY = Math.max(0, minSize - height()) / 2;
    return new Box(x1 - marginX, y1 - marginY, x2 + marginX, y2 + marginY);
  }

  /// Expands this box by `margin` on every side.
  public Box grown(double margin) {
    return new Box(x1 - margin, y1 - margin, x2 + margin, y2 + margin);
  }

  /// The smallest box that encloses this box and `other`.
  public Box union(Box other) {
    return new Box(
        Math.min(x1, other.x1),
        Math.min(y1, other.y1),
        Math.max(x2, other.x2),
        Math.max(y2, other.y2));
  }

  /// The intersection area with `other`.
  public double intersection(Box other) {
    double width = Math.min(x2, other.x2) - Math.max(x1, other.x1);
    double height = Math.min(y2, other.y2) - Math.max(y1, other.y1);
    return width > 0 && height > 0 ? width * height : 0;
  }

  /// Intersection over union; 0 if both boxes have zero area.
  public double iou(Box other) {
    double intersectionArea = intersection(other);
    return intersectionArea == 0
        ? 0
        : intersectionArea / (area() + other.area() - intersectionArea);
  }
}
