package org.lotuspick.api.data;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Mask;

/// The multipolygon of one object: any number of components, which may have holes. It is stored as
/// vertices, so it is compact and any scaling or rotation of its image transforms it exactly.
public final class Region {
  /// The maximum number of vertices in a label, and of pixel runs.
  public static final int MAX_VERTEX_COUNT = 1_000_000;

  /// The maximum perimeter of a label, in pixels.
  public static final int MAX_PERIMETER = 2_000_000;

  private static final double AREA_ESTIMATE_HEIGHT = 8;

  /// The source of the vertices.
  private enum VertexSource {
    POLYGON,
    /// The pixel boundaries of a mask.
    TRACED,
    /// Clipping, which may leave degenerate, zero-area edges.
    CLIPPED
  }

  /// The region is the union of the components, each of which is filled by the even-odd rule.
  private final List<List<LinearRing>> components;

  private final VertexSource vertexSource;

  private Region(List<List<LinearRing>> components, VertexSource vertexSource) {
    this.components = components;
    this.vertexSource = vertexSource;
  }

  /// Creates a polygon from interleaved x and y `coordinates`.
  public static Region fromPolygon(double... coordinates) {
    return fromPolygon(coordinates, List.of());
  }

  /// Creates a polygon with `holes`.
  public static Region fromPolygon(double[] exterior, List<double[]> holes) {
    List<LinearRing> rings = new ArrayList<>();
    for (double[] coordinates : Stream.concat(Stream.of(exterior), holes.stream()).toList()) {
      if (coordinates.length % 2 != 0) {
        throw new IllegalArgumentException(
            "the coordinate count must be even, not " + coordinates.length);
      }
      rings.add(new LinearRing(coordinates.clone()));
    }
    return new Region(List.of(rings), VertexSource.POLYGON);
  }

  /// Creates the rectangle of `box`.
  public static Region of(Box box) {
    return fromPolygon(
        box.x1(), box.y1(), box.x2(), box.y1(), box.x2(), box.y2(), box.x1(), box.y2());
  }

  /// Creates the region of exactly the pixels of `mask`.
  public static Region of(Mask mask) {
    return new Region(List.of(ContourTracer.traceContours(mask)), VertexSource.TRACED);
  }

  /// The union of `regions`, which may overlap.
  public static Region computeUnion(List<Region> regions) {
    VertexSource vertexSource =
        regions.stream().anyMatch(region -> region.vertexSource == VertexSource.CLIPPED)
            ? VertexSource.CLIPPED
            : regions.stream().allMatch(Region::isTraced)
                ? VertexSource.TRACED
                : VertexSource.POLYGON;
    return new Region(
        regions.stream().flatMap(region -> region.components.stream()).toList(), vertexSource);
  }

  /// Applies `affine` to every vertex.
  public Region transform(Affine affine) {
    return new Region(
        mapRings(ring -> ring.transform(affine)), isTraced() ? VertexSource.POLYGON : vertexSource);
  }

  /// The intersection with `clipBox`.
  public Region clip(Box clipBox) {
    return new Region(mapRings(ring -> ring.clip(clipBox)), VertexSource.CLIPPED);
  }

  /// Whether it was traced from a mask and not transformed since, so that rasterizing is lossless.
  public boolean isTraced() {
    return vertexSource == VertexSource.TRACED;
  }

  /// One polygon per component, as interleaved x and y coordinates. A hole is connected to its
  /// component by a zero-width bridge.
  public List<double[]> toPolygons() {
    return streamComponents()
        .map(component -> KeyholePolygon.joinRings(component).coordinates().clone())
        .toList();
  }

  /// The rings of each component, exterior first, as interleaved x and y coordinates.
  public List<List<double[]>> toRings() {
    return streamComponents()
        .map(component -> component.stream().map(ring -> ring.coordinates().clone()).toList())
        .toList();
  }

  /// The components, without rings of fewer than three vertices.
  private Stream<List<LinearRing>> streamComponents() {
    Stream<List<LinearRing>> componentStream =
        switch (vertexSource) {
          case POLYGON -> components.stream();
          case TRACED ->
              components.stream()
                  .flatMap(component -> ContourTracer.groupByComponent(component).stream());
          case CLIPPED -> removeDegenerateEdges().stream();
        };
    return componentStream
        .map(
            component -> component.stream().filter(ring -> ring.coordinates().length >= 6).toList())
        .filter(component -> !component.isEmpty());
  }

  /// Clipping leaves zero-width edges on the clip boundary, which would enlarge a computed box.
  private List<List<LinearRing>> removeDegenerateEdges() {
    Box clipBox = computeBounds().grown(0.3);
    return mapRings(ring -> ring.clip(clipBox));
  }

  /// Whether it is within [#MAX_VERTEX_COUNT] and [#MAX_PERIMETER], which bound the rasterization
  /// cost.
  boolean isWithinLimits() {
    long vertexCount = 0;
    double perimeter = 0;
    for (List<LinearRing> component : components) {
      for (LinearRing ring : component) {
        vertexCount += ring.coordinates().length / 2;
        perimeter += ring.computePerimeter();
      }
    }
    return vertexCount <= MAX_VERTEX_COUNT && perimeter <= MAX_PERIMETER;
  }

  static IllegalArgumentException createRunLimitException() {
    return new IllegalArgumentException("the mask exceeds the limit of 1 million pixel runs");
  }

  /// The bounding box; it has zero area if the region is empty.
  public Box computeBounds() {
    BoundsAccumulator accumulator = new BoundsAccumulator();
    if (vertexSource == VertexSource.CLIPPED) {
      ScanlineRasterizer.forEachSpan(
          components,
          (scanline, x1, x2) -> {
            accumulator.addPoint(x1, (double) scanline / ScanlineRasterizer.SCANLINES_PER_PIXEL);
            accumulator.addPoint(x2, (scanline + 1.0) / ScanlineRasterizer.SCANLINES_PER_PIXEL);
          });
    } else {
      for (List<LinearRing> component : components) {
        component.forEach(ring -> ring.forEachEdge((x, y, _, _) -> accumulator.addPoint(x, y)));
      }
    }
    return accumulator.toBox();
  }

  /// The area in square pixels.
  public double computeArea() {
    return ScanlineRasterizer.computeArea(components, ScanlineRasterizer.SCANLINES_PER_PIXEL);
  }

  /// The area within a few percent for most shapes, in time independent of the region's size.
  public double estimateArea() {
    double verticalScale = Math.min(1, AREA_ESTIMATE_HEIGHT / computeBounds().height());
    return ScanlineRasterizer.computeArea(
        components, verticalScale * ScanlineRasterizer.SCANLINES_PER_PIXEL);
  }

  /// Rasterizes the region in a `width` x `height` image, pixel-exact with COCO's evaluation.
  public Mask toMask(int width, int height) {
    return Mask.computeUnion(
        components.stream()
            .map(component -> CocoRasterizer.rasterizeRings(component, width, height))
            .toList());
  }

  /// The covered fraction, from 0 to 1, of each grid cell. Unlike sampling at cell centers, it
  /// preserves a stalk that is thinner than a cell.
  ///
  /// @param stride the cell size, in pixels
  /// @return the cells with `x1 <= column < x2` and `y1 <= row < y2`, in row-major order
  public float[] computeCoverage(int stride, int x1, int y1, int x2, int y2) {
    int columnCount = x2 - x1;
    int scanlinesPerCell = stride * ScanlineRasterizer.SCANLINES_PER_PIXEL;
    float[] cellCoverage = new float[columnCount * (y2 - y1)];
    // Difference array: a span adds at its start and subtracts at its end, so its cost is
    // independent of its length. The prefix sum below yields each cell's coverage.
    ScanlineRasterizer.forEachSpan(
        components,
        (scanline, spanStart, spanEnd) -> {
          int row = Math.floorDiv(scanline, scanlinesPerCell) - y1;
          if (row >= 0 && row < y2 - y1) {
            addSpanBoundary(
                cellCoverage, row * columnCount, columnCount, spanStart / stride - x1, 1);
            addSpanBoundary(
                cellCoverage, row * columnCount, columnCount, spanEnd / stride - x1, -1);
          }
        });
    for (int rowStart = 0; rowStart < cellCoverage.length; rowStart += columnCount) {
      float coveredLines = 0;
      for (int i = rowStart; i < rowStart + columnCount; i++) {
        coveredLines += cellCoverage[i];
        cellCoverage[i] = Math.clamp(coveredLines / scanlinesPerCell, 0f, 1f);
      }
    }
    return cellCoverage;
  }

  private static void addSpanBoundary(
      float[] cellCoverage, int rowStart, int columnCount, double position, int sign) {
    int column = (int) Math.max(position, 0);
    float fractionalPart = (float) (Math.max(position, 0) - column);
    if (column < columnCount) {
      cellCoverage[rowStart + column] += sign * (1 - fractionalPart);
    }
    if (column + 1 < columnCount) {
      cellCoverage[rowStart + column + 1] += sign * fractionalPart;
    }
  }

  private List<List<LinearRing>> mapRings(UnaryOperator<LinearRing> mapper) {
    return components.stream().map(component -> component.stream().map(mapper).toList()).toList();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Region region && components.equals(region.components);
  }

  @Override
  public int hashCode() {
    return components.hashCode();
  }

  @Override
  public String toString() {
    return "Region[%d components in %s]".formatted(components.size(), computeBounds());
  }

  private static final class BoundsAccumulator {
    private double x1 = Double.POSITIVE_INFINITY;
    private double y1 = Double.POSITIVE_INFINITY;
    private double x2 = Double.NEGATIVE_INFINITY;
    private double y2 = Double.NEGATIVE_INFINITY;

    void addPoint(double x, double y) {
      x1 = Math.min(x1, x);
      y1 = Math.min(y1, y);
      x2 = Math.max(x2, x);
      y2 = Math.max(y2, y);
    }

    Box toBox() {
      return x1 > x2 ? new Box(0, 0, 0, 0) : new Box(x1, y1, x2, y2);
    }
  }
}
