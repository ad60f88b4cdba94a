package org.lotuspick.api.learning;

import java.util.function.UnaryOperator;
import org.lotuspick.api.graph.Tensor;

/// A batch of boxes as centers and sizes, in pixels. The four tensors have the same shape, and two
/// batches broadcast against each other.
public record Boxes(Tensor x, Tensor y, Tensor width, Tensor height) {
  /// Keeps quotients finite for zero-size boxes.
  public static final double EPSILON = 1e-7;

  /// Splits a tensor whose last axis is x, y, width, height; that axis is retained with size 1.
  public static Boxes ofColumns(Tensor boxes) {
    return new Boxes(boxes.column(0), boxes.column(1), boxes.column(2), boxes.column(3));
  }

  /// Applies `mapper`, such as a reshape, to all four tensors.
  public Boxes map(UnaryOperator<Tensor> mapper) {
    return new Boxes(mapper.apply(x), mapper.apply(y), mapper.apply(width), mapper.apply(height));
  }

  /// The x coordinates of the left edges.
  public Tensor left() {
    return x.minus(width.times(0.5));
  }

  /// The x coordinates of the right edges.
  public Tensor right() {
    return x.plus(width.times(0.5));
  }

  /// The y coordinates of the top edges.
  public Tensor top() {
    return y.minus(height.times(0.5));
  }

  /// The y coordinates of the bottom edges.
  public Tensor bottom() {
    return y.plus(height.times(0.5));
  }

  /// The areas, in square pixels.
  public Tensor area() {
    return width.times(height);
  }

  /// The intersection area with `other`; 0 for disjoint boxes.
  public Tensor intersection(Boxes other) {
    Tensor overlapWidth = right().atMost(other.right()).minus(left().atLeast(other.left())).relu();
    Tensor overlapHeight = bottom().atMost(other.bottom()).minus(top().atLeast(other.top())).relu();
    return overlapWidth.times(overlapHeight);
  }

  /// The union area with `other`.
  public Tensor union(Boxes other) {
    return area().plus(other.area()).minus(intersection(other));
  }

  /// Intersection over union, from 0 to 1, and finite for zero-size boxes.
  public Tensor iou(Boxes other) {
    return intersection(other).over(union(other).plus(EPSILON));
  }

  /// The smallest boxes that enclose both these and `other`.
  public Boxes enclosing(Boxes other) {
    return between(
        left().atMost(other.left()),
        top().atMost(other.top()),
        right().atLeast(other.right()),
        bottom().atLeast(other.bottom()));
  }

  /// Creates boxes from their edge coordinates.
  public static Boxes between(Tensor left, Tensor top, Tensor right, Tensor bottom) {
    return new Boxes(
        left.plus(right).times(0.5),
        top.plus(bottom).times(0.5),
        right.minus(left),
        bottom.minus(top));
  }

  /// Width² + height².
  public Tensor squaredDiagonal() {
    return width.squared().plus(height.squared());
  }

  /// The DIoU penalty: the squared center distance over the enclosing box's squared diagonal.
  public Tensor separation(Boxes other) {
    return squaredDistance(other).over(enclosing(other).squaredDiagonal().plus(EPSILON));
  }

  /// The squared distance between the centers.
  public Tensor squaredDistance(Boxes other) {
    return x.minus(other.x).squared().plus(y.minus(other.y).squared());
  }
}
