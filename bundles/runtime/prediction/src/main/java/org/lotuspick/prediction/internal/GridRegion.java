package org.lotuspick.prediction.internal;

import java.util.ArrayList;
import java.util.List;

/// The cells of a grid with `x1 <= column < x2` and `y1 <= row < y2`.
record GridRegion(int x1, int y1, int x2, int y2) {
  int getWidth() {
    return x2 - x1;
  }

  int getHeight() {
    return y2 - y1;
  }

  GridRegion scale(int factor) {
    return new GridRegion(x1 * factor, y1 * factor, x2 * factor, y2 * factor);
  }

  /// The intersection with `other`. The two regions must overlap.
  GridRegion intersect(GridRegion other) {
    return new GridRegion(
        Math.max(x1, other.x1),
        Math.max(y1, other.y1),
        Math.min(x2, other.x2),
        Math.min(y2, other.y2));
  }

  /// The grid-aligned squares of `tileSize` x `tileSize` cells that overlap this region.
  List<GridRegion> listOverlappingTiles(int tileSize) {
    List<GridRegion> tiles = new ArrayList<>();
    for (int y = y1 / tileSize * tileSize; y < y2; y += tileSize) {
      for (int x = x1 / tileSize * tileSize; x < x2; x += tileSize) {
        tiles.add(new GridRegion(x, y, x + tileSize, y + tileSize));
      }
    }
    return tiles;
  }
}
