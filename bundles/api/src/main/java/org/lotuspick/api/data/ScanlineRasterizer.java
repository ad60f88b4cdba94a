package org.lotuspick.api.data;

import java.util.List;

/// Samples a region along dense horizontal scanlines: exact in x, supersampled in y.
final class ScanlineRasterizer {
  /// Scanline n is at y = (n + 0.5) / SCANLINES_PER_PIXEL.
  static final int SCANLINES_PER_PIXEL = 4;

  /// The fixed-point resolution of x along a scanline.
  private static final double SUBPIXELS_PER_PIXEL = 1024;

  private ScanlineRasterizer() {}

  /// Receives a span of a scanline that is inside the region.
  @FunctionalInterface
  interface SpanVisitor {
    void visitSpan(int scanline, double x1, double x2);
  }

  static double computeArea(List<List<LinearRing>> components, double scanlinesPerPixel) {
    double[] totalLength = {0};
    forEachSpan(components, scanlinesPerPixel, (_, x1, x2) -> totalLength[0] += x2 - x1);
    return totalLength[0] / scanlinesPerPixel;
  }

  static void forEachSpan(List<List<LinearRing>> components, SpanVisitor visitor) {
    forEachSpan(components, SCANLINES_PER_PIXEL, visitor);
  }

  private static void forEachSpan(
      List<List<LinearRing>> components, double scanlinesPerPixel, SpanVisitor visitor) {
    IntPairList spans =
        components.size() == 1
            ? findCrossings(components.getFirst(), scanlinesPerPixel)
            : findUnionCrossings(components, scanlinesPerPixel);
    for (int i = 0; i < spans.size(); i += 2) {
      // A zero-width clipping edge is at most one subpixel wide after rounding.
      if (spans.getSecond(i + 1) - spans.getSecond(i) > 1) {
        visitor.visitSpan(
            spans.getFirst(i),
            spans.getSecond(i) / SUBPIXELS_PER_PIXEL,
            spans.getSecond(i + 1) / SUBPIXELS_PER_PIXEL);
      }
    }
  }

  /// The (scanline, subpixel x) of each edge crossing. Entries and exits alternate.
  private static IntPairList findCrossings(List<LinearRing> rings, double scanlinesPerPixel) {
    IntPairList crossings = new IntPairList();
    for (LinearRing ring : rings) {
      ring.forEachEdge((x1, y1, x2, y2) -> {
        int endScanline = findNextScanline(Math.max(y1, y2), scanlinesPerPixel);
        double slope = (x2 - x1) / (y2 - y1);
        for (int scanline = findNextScanline(Math.min(y1, y2), scanlinesPerPixel);
            scanline < endScanline;
            scanline++) {
          double x = x1 + slope * ((scanline + 0.5) / scanlinesPerPixel - y1);
          crossings.addPair(scanline, (int) Math.rint(x * SUBPIXELS_PER_PIXEL));
        }
      });
    }
    crossings.sort();
    return crossings;
  }

  /// The crossings of the union of `components`, so that overlaps are counted once.
  private static IntPairList findUnionCrossings(
      List<List<LinearRing>> components, double scanlinesPerPixel) {
    IntPairList events = new IntPairList();
    for (List<LinearRing> component : components) {
      IntPairList crossings = findCrossings(component, scanlinesPerPixel);
      for (int i = 0; i < crossings.size(); i++) {
        // The lowest bit is 1 where the scanline exits the component.
        events.addPair(crossings.getFirst(i), 2 * crossings.getSecond(i) + i % 2);
      }
    }
    events.sort();
    IntPairList unionCrossings = new IntPairList();
    for (int i = 0, overlapCount = 0; i < events.size(); i++) {
      int previousCount = overlapCount;
      overlapCount += (events.getSecond(i) & 1) == 0 ? 1 : -1;
      if (previousCount == 0 || overlapCount == 0) {
        unionCrossings.addPair(events.getFirst(i), events.getSecond(i) >> 1);
      }
    }
    return unionCrossings;
  }

  private static int findNextScanline(double y, double scanlinesPerPixel) {
    return (int) Math.ceil(y * scanlinesPerPixel - 0.5);
  }
}
