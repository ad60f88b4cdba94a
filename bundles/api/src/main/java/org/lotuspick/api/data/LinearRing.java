package org.lotuspick.api.data;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.vision.Box;

/// A closed polygon.
///
/// @param coordinates the interleaved x and y coordinates of the vertices
record LinearRing(double[] coordinates) {
  /// Receives the edge from (x1, y1) to (x2, y2).
  @FunctionalInterface
  interface EdgeVisitor {
    void visitEdge(double x1, double y1, double x2, double y2);
  }

  void forEachEdge(EdgeVisitor visitor) {
    for (int endIndex = 0, startIndex = coordinates.length - 2;
        endIndex < coordinates.length;
        startIndex = endIndex, endIndex += 2) {
      visitor.visitEdge(
          coordinates[startIndex],
          coordinates[startIndex + 1],
          coordinates[endIndex],
          coordinates[endIndex + 1]);
    }
  }

  double computePerimeter() {
    double[] perimeter = {0};
    forEachEdge((x1, y1, x2, y2) ->
        perimeter[0] += Math.sqrt((x2 - x1) * (x2 - x1) + (y2 - y1) * (y2 - y1)));
    return perimeter[0];
  }

  /// Whether (`x`, `y`), which must not be on an edge, is inside.
  boolean contains(double x, double y) {
    boolean[] isInside = {false};
    forEachEdge((x1, y1, x2, y2) ->
        isInside[0] ^= (x1 > x) != (x2 > x) && y1 + (x - x1) * (y2 - y1) / (x2 - x1) < y);
    return isInside[0];
  }

  LinearRing transform(Affine affine) {
    double[] transformedCoordinates = new double[coordinates.length];
    for (int i = 0; i < coordinates.length; i += 2) {
      transformedCoordinates[i] = affine.x(coordinates[i], coordinates[i + 1]);
      transformedCoordinates[i + 1] = affine.y(coordinates[i], coordinates[i + 1]);
    }
    return new LinearRing(transformedCoordinates);
  }

  /// Sutherland-Hodgman clipping. If `clipBox` splits the ring, the components remain connected by
  /// zero-width edges along its boundary.
  LinearRing clip(Box clipBox) {
    return clipToHalfPlane(0, 1, clipBox.x1())
        .clipToHalfPlane(0, -1, clipBox.x2())
        .clipToHalfPlane(1, 1, clipBox.y1())
        .clipToHalfPlane(1, -1, clipBox.y2());
  }

  /// Clips to the half-plane `sign * (coordinate - limit) >= 0`; `axis` 0 is x and 1 is y.
  private LinearRing clipToHalfPlane(int axis, int sign, double limit) {
    double[] clippedCoordinates = new double[2 * coordinates.length];
    int coordinateCount = 0;
    int otherAxis = 1 - axis;
    for (int endIndex = 0, startIndex = coordinates.length - 2;
        endIndex < coordinates.length;
        startIndex = endIndex, endIndex += 2) {
      double startDistance = sign * (coordinates[startIndex + axis] - limit);
      double endDistance = sign * (coordinates[endIndex + axis] - limit);
      if ((startDistance < 0) != (endDistance < 0)) {
        double edgeFraction = startDistance / (startDistance - endDistance);
        clippedCoordinates[coordinateCount + axis] = limit;
        clippedCoordinates[coordinateCount + otherAxis] =
            coordinates[startIndex + otherAxis]
                + edgeFraction
                    * (coordinates[endIndex + otherAxis] - coordinates[startIndex + otherAxis]);
        coordinateCount += 2;
      }
      if (endDistance >= 0) {
        clippedCoordinates[coordinateCount++] = coordinates[endIndex];
        clippedCoordinates[coordinateCount++] = coordinates[endIndex + 1];
      }
    }
    return new LinearRing(Arrays.copyOf(clippedCoordinates, coordinateCount));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LinearRing ring && Arrays.equals(coordinates, ring.coordinates);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(coordinates);
  }
}
