package org.lotuspick.api.data;

import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.List;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Mask;

/// Converts a shape to a single polygon, for formats that support only one. Components and holes
/// are connected by zero-width bridges, so the polygon rasterizes to the same pixels.
public final class KeyholePolygon {
  /// The maximum number of vertices of each ring that are searched for a bridge's endpoints.
  private static final int MAX_CANDIDATE_VERTICES = 128;

  private KeyholePolygon() {}

  /// The interleaved x and y coordinates for `mask`; empty for an empty mask.
  public static double[] of(Mask mask) {
    return joinRings(ContourTracer.traceContours(mask)).coordinates();
  }

  /// The polygon of `region` in a `width` x `height` image. It preserves the vertices unless
  /// components overlap: bridging would make the overlap a hole, so the mask is traced instead.
  public static double[] of(Region region, int width, int height) {
    List<LinearRing> components = region.toPolygons().stream().map(LinearRing::new).toList();
    LinearRing joinedRing = joinRings(components);
    if (components.size() == 1) {
      return joinedRing.coordinates();
    }
    Mask mask = region.toMask(width, height);
    if (CocoRasterizer.rasterizeRings(List.of(joinedRing), width, height).equals(mask)) {
      return joinedRing.coordinates();
    }
    // Preserve the bounding box: clip pixels outside it, and add vertices of subpixel-wide tips.
    Box regionBounds = region.computeBounds().grown(0.25);
    List<LinearRing> rings = new ArrayList<>(ContourTracer.traceContours(mask));
    rings.replaceAll(ring -> ring.clip(regionBounds));
    Box maskBounds = mask.computeBounds().grown(0.25);
    joinedRing.forEachEdge((x, y, _, _) -> {
      if (x < maskBounds.x1()
          || x > maskBounds.x2()
          || y < maskBounds.y1()
          || y > maskBounds.y2()) {
        rings.add(new LinearRing(new double[] {x, y}));
      }
    });
    return joinRings(rings).coordinates();
  }

  /// Splices each ring into the accumulated polygon at their closest vertices, because some tools
  /// render the bridges as lines.
  static LinearRing joinRings(List<LinearRing> rings) {
    double[] coordinates = rings.isEmpty() ? new double[0] : rings.getFirst().coordinates();
    for (int i = 1; i < rings.size(); i++) {
      coordinates = spliceRing(rings.get(i).coordinates(), coordinates);
    }
    return new LinearRing(coordinates);
  }

  private static double[] spliceRing(double[] ring, double[] polygon) {
    int polygonIndex = 0;
    int ringIndex = 0;
    double minDistance = Double.POSITIVE_INFINITY;
    int polygonStep = 2 * Math.ceilDiv(polygon.length, 2 * MAX_CANDIDATE_VERTICES);
    int ringStep = 2 * Math.ceilDiv(ring.length, 2 * MAX_CANDIDATE_VERTICES);
    for (int i = 0; i < polygon.length; i += polygonStep) {
      for (int j = 0; j < ring.length; j += ringStep) {
        double distance = Math.abs(polygon[i] - ring[j]) + Math.abs(polygon[i + 1] - ring[j + 1]);
        if (distance < minDistance) {
          minDistance = distance;
          polygonIndex = i;
          ringIndex = j;
        }
      }
    }
    return DoubleBuffer.allocate(polygon.length + ring.length + 4)
        .put(polygon, 0, polygonIndex + 2)
        .put(ring, ringIndex, ring.length - ringIndex)
        .put(ring, 0, ringIndex + 2)
        .put(polygon, polygonIndex, polygon.length - polygonIndex)
        .array();
  }
}
