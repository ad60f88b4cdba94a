package org.lotuspick.robust.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.api.vision.Point;

/// A connected component of a mask, divided into slices perpendicular to its length.
///
/// @param sliceCenters the centroid of each slice, from one end to the other
/// @param area in pixels
/// @param thickness the mean slice width in pixels
record ConnectedComponent(List<Point> sliceCenters, double area, double thickness) {
  /// Larger masks are sampled on a coarser grid.
  private static final int MAX_CELL_COUNT = 4000;

  /// Returns the connected components of `mask`, which must not be empty.
  static List<ConnectedComponent> findAll(Mask mask) {
    return new ComponentGrid(mask).findComponents();
  }

  private static final class ComponentGrid {
    private static final byte BFS_PASS_COUNT = 3;

    private final Box bounds;
    private final int cellSize;
    private final int columnCount;
    private final int[] neighborOffsets;

    /// For each cell, the number of BFS passes that have yet to visit it; 0 outside the mask.
    private final byte[] remainingPasses;

    ComponentGrid(Mask mask) {
      bounds = mask.computeBounds();
      cellSize = Math.max(1, (int) Math.sqrt((double) mask.computeArea() / MAX_CELL_COUNT));
      // A one-cell border removes the need for bounds checks in the search.
      columnCount = (int) bounds.width() / cellSize + 3;
      int stride = columnCount;
      neighborOffsets =
          new int[] {-stride - 1, -stride, 1 - stride, -1, 1, stride - 1, stride, stride + 1};
      remainingPasses = new byte[columnCount * ((int) bounds.height() / cellSize + 3)];
      mask.forEachRun((y, x1, x2) -> {
        int rowOffset = ((y - (int) bounds.y1()) / cellSize + 1) * columnCount + 1;
        int lastCell = rowOffset + (x2 - 1 - (int) bounds.x1()) / cellSize;
        int firstCell = rowOffset + (x1 - (int) bounds.x1()) / cellSize;
        Arrays.fill(remainingPasses, firstCell, lastCell + 1, BFS_PASS_COUNT);
      });
    }

    List<ConnectedComponent> findComponents() {
      List<ConnectedComponent> components = new ArrayList<>();
      for (int seedIndex = 0; seedIndex < remainingPasses.length; seedIndex++) {
        if (remainingPasses[seedIndex] == 0) {
          continue;
        }
        // BFS from any seed ends at one end; restarting from there gives perpendicular frontiers.
        List<int[]> frontiers = List.of(new int[] {seedIndex});
        for (int passCount = BFS_PASS_COUNT; passCount > 0; passCount--) {
          frontiers = searchBreadthFirst(frontiers.getLast(), passCount);
        }
        double cellCount = frontiers.stream().mapToInt(frontier -> frontier.length).sum();
        components.add(
            new ConnectedComponent(
                frontiers.stream().map(this::computeCentroid).toList(),
                cellCount * cellSize * cellSize,
                cellCount * cellSize / frontiers.size()));
      }
      return components;
    }

    /// The cells at each distance from `startCells`. Decrements them from `unvisitedValue`.
    private List<int[]> searchBreadthFirst(int[] startCells, int unvisitedValue) {
      List<int[]> frontiers = new ArrayList<>();
      for (int cellIndex : startCells) {
        remainingPasses[cellIndex]--;
      }
      int[] nextFrontier = new int[0];
      for (int[] frontier = startCells; frontier.length > 0; ) {
        frontiers.add(frontier);
        if (nextFrontier.length < 8 * frontier.length) {
          nextFrontier = new int[16 * frontier.length];
        }
        int nextSize = 0;
        for (int cellIndex : frontier) {
          for (int offset : neighborOffsets) {
            int neighborIndex = cellIndex + offset;
            if (remainingPasses[neighborIndex] == unvisitedValue) {
              remainingPasses[neighborIndex]--;
              nextFrontier[nextSize++] = neighborIndex;
            }
          }
        }
        frontier = Arrays.copyOf(nextFrontier, nextSize);
      }
      return frontiers;
    }

    private Point computeCentroid(int[] frontier) {
      long sumX = 0;
      long sumY = 0;
      for (int cellIndex : frontier) {
        sumX += cellIndex % columnCount;
        sumY += cellIndex / columnCount;
      }
      return new Point(
          bounds.x1() + ((double) sumX / frontier.length - 0.5) * cellSize,
          bounds.y1() + ((double) sumY / frontier.length - 0.5) * cellSize);
    }
  }
}
