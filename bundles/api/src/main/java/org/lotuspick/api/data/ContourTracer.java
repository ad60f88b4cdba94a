package org.lotuspick.api.data;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Mask;

/// Traces the pixel boundaries of a mask, so that rasterizing the rings reproduces it exactly.
final class ContourTracer {
  private ContourTracer() {}

  /// Groups traced `rings` into components: each outermost ring, followed by the rings inside it.
  static List<List<LinearRing>> groupByComponent(List<LinearRing> rings) {
    List<List<LinearRing>> components = new ArrayList<>();
    // Rings are ordered top to bottom, so a component that ends above one cannot enclose it.
    Map<Integer, Box> activeBounds = new LinkedHashMap<>();
    for (LinearRing ring : rings) {
      Box bounds = Region.fromPolygon(ring.coordinates()).computeBounds();
      activeBounds.values().removeIf(componentBounds -> componentBounds.y2() <= bounds.y1());
      // The first edge is horizontal, and is not shared with any other ring.
      double x = Math.min(ring.coordinates()[0], ring.coordinates()[2]) + 0.5;
      Optional<List<LinearRing>> enclosingComponent =
          activeBounds.entrySet().stream()
              .filter(entry -> entry.getValue().intersection(bounds) == bounds.area())
              .map(entry -> components.get(entry.getKey()))
              .filter(component -> component.getFirst().contains(x, ring.coordinates()[1]))
              .findFirst();
      if (enclosingComponent.isPresent()) {
        enclosingComponent.get().add(ring);
      } else {
        activeBounds.put(components.size(), bounds);
        components.add(new ArrayList<>(List.of(ring)));
      }
    }
    return components;
  }

  /// @throws IllegalArgumentException if `mask` has more than [Region#MAX_VERTEX_COUNT] runs
  static List<LinearRing> traceContours(Mask mask) {
    // Each end of a run is a vertical edge. Edge e has top vertex 2e and bottom vertex 2e + 1.
    IntPairList edges = new IntPairList();
    mask.forEachRun((y, x1, x2) -> {
      edges.addPair(y, x1);
      edges.addPair(y, x2);
    });
    if (edges.size() > 2 * Region.MAX_VERTEX_COUNT) {
      throw Region.createRunLimitException();
    }
    IntUnaryOperator vertexX = vertex -> edges.getSecond(vertex / 2);
    IntUnaryOperator vertexY = vertex -> edges.getFirst(vertex / 2) + vertex % 2;
    // On the boundary between two rows, consecutive vertices are connected in pairs.
    int[] sortedVertices =
        IntStream.range(0, 2 * edges.size())
            .boxed()
            .sorted(
                Comparator.<Integer>comparingInt(vertexY::applyAsInt)
                    .thenComparingInt(vertexX::applyAsInt))
            .mapToInt(Integer::intValue)
            .toArray();
    int[] adjacentVertices = new int[sortedVertices.length];
    for (int i = 0; i < sortedVertices.length; i++) {
      adjacentVertices[sortedVertices[i]] = sortedVertices[i ^ 1];
    }
    List<LinearRing> rings = new ArrayList<>();
    BitSet visitedEdges = new BitSet();
    for (int firstEdge = 0;
        firstEdge < edges.size();
        firstEdge = visitedEdges.nextClearBit(firstEdge)) {
      DoubleStream.Builder coordinates = DoubleStream.builder();
      for (int startVertex = 2 * firstEdge;
          !visitedEdges.get(startVertex / 2);
          startVertex = adjacentVertices[startVertex ^ 1]) {
        visitedEdges.set(startVertex / 2);
        int endVertex = startVertex ^ 1;
        if (vertexX.applyAsInt(endVertex) != vertexX.applyAsInt(adjacentVertices[endVertex])) {
          coordinates.add(vertexX.applyAsInt(endVertex)).add(vertexY.applyAsInt(endVertex));
          coordinates
              .add(vertexX.applyAsInt(adjacentVertices[endVertex]))
              .add(vertexY.applyAsInt(endVertex));
        }
      }
      rings.add(new LinearRing(coordinates.build().toArray()));
    }
    return rings;
  }
}
