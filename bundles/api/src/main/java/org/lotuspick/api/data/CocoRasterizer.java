package org.lotuspick.api.data;

import java.util.List;
import org.lotuspick.api.vision.Mask;

/// Rasterizes polygons, pixel-exact with COCO's evaluation.

final class CocoRasterizer {
  /// Polygons are rasterized on a grid with this many samples per pixel along each axis.
  private static final int SUPERSAMPLING_FACTOR = 5;

  private CocoRasterizer() {}

  /// Rasterizes `rings` by the even-odd rule.
  static Mask rasterizeRings(List<LinearRing> rings, int width, int height) {
    ColumnMaskBuilder builder = new ColumnMaskBuilder();
    for (LinearRing ring : rings) {
      ring.forEachEdge((x1, y1, x2, y2) ->
          rasterizeEdge(
              toSupersampledCoordinate(x1),
              toSupersampledCoordinate(y1),
              toSupersampledCoordinate(x2),
              toSupersampledCoordinate(y2),
              width,
              height,
              builder));
    }
    return builder.build();
  }

  /// Steps along an edge's major axis, and adds a transition where it crosses a column's center.
  private static void rasterizeEdge(
      int x1, int y1, int x2, int y2, int width, int height, ColumnMaskBuilder builder) {
    boolean isXMajor = Math.abs(x2 - x1) >= Math.abs(y2 - y1);
    int stepCount = isXMajor ? x2 - x1 : y2 - y1;
    if (stepCount < 0) {
      rasterizeEdge(x2, y2, x1, y1, width, height, builder);
      return;
    }
    double slope = (double) (isXMajor ? y2 - y1 : x2 - x1) / stepCount;
    int previousX = 0;
    int previousY = 0;
    for (int step = 0; step <= stepCount; step++) {
      int x = isXMajor ? x1 + step : (int) (x1 + slope * step + 0.5);
      int y = isXMajor ? (int) (y1 + slope * step + 0.5) : y1 + step;
      int left = Math.min(x, previousX);
      if (step > 0
          && x != previousX
          && left % SUPERSAMPLING_FACTOR == SUPERSAMPLING_FACTOR / 2
          && left / SUPERSAMPLING_FACTOR < width) {
        int row =
            Math.ceilDiv(Math.min(y, previousY) - SUPERSAMPLING_FACTOR / 2, SUPERSAMPLING_FACTOR);
        builder.togglePixel(Math.clamp(row, 0, height), left / SUPERSAMPLING_FACTOR);
      }
      previousX = x;
      previousY = y;
    }
  }

  private static int toSupersampledCoordinate(double coordinate) {
    return (int) (SUPERSAMPLING_FACTOR * coordinate + 0.5);
  }
}
