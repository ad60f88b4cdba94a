package org.lotuspick.support.geometry;

import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.CoordinateList;
import org.locationtech.jts.geom.GeometryFactory;
import org.locationtech.jts.geom.LineString;
import org.locationtech.jts.simplify.DouglasPeuckerSimplifier;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Mask;

/// Approximates a mask by polygons with few vertices, for manual correction in a labeling tool.
public final class PolygonSimplifier {
  private static final GeometryFactory FACTORY = new GeometryFactory();

  private PolygonSimplifier() {}

  /// Components of one or two pixels are dropped.
  public static Region simplifyMask(Mask mask) {
    List<List<LineString>> components =
        Region.of(mask).toRings().stream()
            .map(rings -> rings.stream().map(PolygonSimplifier::toClosedLine).toList())
            .toList();
    double perimeter =
        components.stream().flatMap(List::stream).mapToDouble(LineString::getLength).sum();
    // 2 * area / perimeter is a fruit's radius, and a stalk's width.
    double tolerance = Math.max(0.55, 2.0 * mask.computeArea() / perimeter / 50);
    return Region.computeUnion(
        components.stream()
            .map(rings ->
                rings.stream()
                    .map(ring -> simplifyRing(ring, tolerance))
                    .filter(ring -> ring.length >= 6)
                    .toList())
            .filter(rings -> !rings.isEmpty())
            .map(rings -> Region.fromPolygon(rings.getFirst(), rings.subList(1, rings.size())))
            .toList());
  }

  private static LineString toClosedLine(double[] ring) {
    Coordinate[] vertices = new Coordinate[ring.length / 2 + 1];
    Arrays.setAll(
        vertices, i -> new Coordinate(ring[2 * i % ring.length], ring[2 * i % ring.length + 1]));
    return FACTORY.createLineString(vertices);
  }

  private static double[] simplifyRing(LineString contour, double tolerance) {
    // Each vertex is chamfered by half a pixel, so that the line follows the edge midpoints.
    CoordinateList vertices = new CoordinateList();
    int edgeCount = contour.getNumPoints() - 1;
    for (int i = 0; i < edgeCount; i++) {
      Coordinate start = contour.getCoordinateN(Math.floorMod(i - 1, edgeCount));
      Coordinate end = contour.getCoordinateN(i);
      double dx = Math.signum(end.x - start.x) / 2;
      double dy = Math.signum(end.y - start.y) / 2;
      vertices.add(new Coordinate(start.x + dx, start.y + dy), false);
      vertices.add(new Coordinate(end.x - dx, end.y - dy), false);
    }
    vertices.closeRing();
    Coordinate[] simplifiedVertices =
        DouglasPeuckerSimplifier.simplify(
                FACTORY.createLineString(vertices.toCoordinateArray()), tolerance)
            .getCoordinates();
    return Arrays.stream(simplifiedVertices, 0, simplifiedVertices.length - 1)
        .flatMapToDouble(vertex -> DoubleStream.of(vertex.x, vertex.y))
        .toArray();
  }
}
