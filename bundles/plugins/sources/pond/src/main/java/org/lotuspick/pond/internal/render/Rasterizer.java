package org.lotuspick.pond.internal.render;

/// A z-buffer rasterizer for Gouraud-shaded triangles. A pixel belongs to the nearest triangle that
/// covers its center.
final class Rasterizer {
  /// Floats per vertex: x and y in pixels, 1 / depth, red, green, blue, and the texel's x and y.
  static final int VERTEX_STRIDE = 8;

  final int width;
  final int height;

  /// 1 / depth, which is linear in screen space; 0 for uncovered pixels.
  final float[] inverseDepth;

  final int[] colors;
  final short[] objectIds;

  private final float[] gradientX = new float[VERTEX_STRIDE];
  private final float[] gradientY = new float[VERTEX_STRIDE];

  // The mesh that is being drawn.
  private float[] vertices = {};
  private Material material = Material.SMOOTH;
  private short objectId;

  Rasterizer(int width, int height) {
    this.width = width;
    this.height = height;
    inverseDepth = new float[width * height];
    colors = new int[width * height];
    objectIds = new short[width * height];
  }

  /// @param meshVertices projected; a triangle is skipped if one has an inverse depth of 0
  void drawMesh(SurfaceMesh mesh, float[] meshVertices) {
    vertices = meshVertices;
    material = mesh.material;
    objectId = (short) mesh.objectId;
    for (int ring = 0; ring + 1 < mesh.ringCount; ring++) {
      for (int segment = 0; segment < mesh.segmentCount; segment++) {
        int firstVertexOffset = VERTEX_STRIDE * mesh.getVertexIndex(segment, ring);
        int oppositeVertexOffset = VERTEX_STRIDE * mesh.getVertexIndex(segment + 1, ring + 1);
        drawTriangle(
            firstVertexOffset,
            oppositeVertexOffset,
            VERTEX_STRIDE * mesh.getVertexIndex(segment + 1, ring));
        drawTriangle(
            firstVertexOffset,
            oppositeVertexOffset,
            VERTEX_STRIDE * mesh.getVertexIndex(segment, ring + 1));
      }
    }
  }

  private void drawTriangle(int a, int b, int c) {
    int upperVertex = vertices[a + 1] <= vertices[b + 1] ? a : b;
    int lowerVertex = a + b - upperVertex;
    int topVertex = vertices[c + 1] < vertices[upperVertex + 1] ? c : upperVertex;
    int bottomVertex = vertices[c + 1] >= vertices[lowerVertex + 1] ? c : lowerVertex;
    int middleVertex = a + b + c - topVertex - bottomVertex;
    int firstRow = getFirstPixel(vertices[topVertex + 1], height);
    int endRow = getFirstPixel(vertices[bottomVertex + 1], height);
    if (firstRow >= endRow
        || vertices[a + 2] == 0
        || vertices[b + 2] == 0
        || vertices[c + 2] == 0) {
      return;
    }
    float x1 = vertices[middleVertex] - vertices[topVertex];
    float y1 = vertices[middleVertex + 1] - vertices[topVertex + 1];
    float x2 = vertices[bottomVertex] - vertices[topVertex];
    float y2 = vertices[bottomVertex + 1] - vertices[topVertex + 1];
    float doubleArea = x1 * y2 - x2 * y1;
    if (Math.abs(doubleArea) < 1e-3f) {
      return;
    }
    for (int i = 2; i < VERTEX_STRIDE; i++) {
      float d1 = (vertices[middleVertex + i] - vertices[topVertex + i]) / doubleArea;
      float d2 = (vertices[bottomVertex + i] - vertices[topVertex + i]) / doubleArea;
      gradientX[i] = d1 * y2 - d2 * y1;
      gradientY[i] = d2 * x1 - d1 * x2;
    }
    for (int y = firstRow; y < endRow; y++) {
      float scanlineY = y + 0.5f;
      float longEdgeX = intersectEdge(topVertex, bottomVertex, scanlineY);
      float shortEdgeX =
          scanlineY <= vertices[middleVertex + 1] && y1 > 0
              ? intersectEdge(topVertex, middleVertex, scanlineY)
              : intersectEdge(middleVertex, bottomVertex, scanlineY);
      int longEdgePixel = getFirstPixel(longEdgeX, width);
      int shortEdgePixel = getFirstPixel(shortEdgeX, width);
      drawSpan(
          topVertex,
          y,
          Math.min(longEdgePixel, shortEdgePixel),
          Math.max(longEdgePixel, shortEdgePixel));
    }
  }

  private void drawSpan(int originVertex, int y, int startX, int endX) {
    float dy = y + 0.5f - vertices[originVertex + 1];
    float rowInverseDepth = vertices[originVertex + 2] + dy * gradientY[2];
    for (int x = startX, i = y * width + startX; x < endX; x++, i++) {
      float dx = x + 0.5f - vertices[originVertex];
      float pixelInverseDepth = rowInverseDepth + dx * gradientX[2];
      if (pixelInverseDepth > inverseDepth[i]) {
        float textureFactor =
            material.sampleTexture(
                interpolateAttribute(originVertex, 6, dx, dy),
                interpolateAttribute(originVertex, 7, dx, dy));
        inverseDepth[i] = pixelInverseDepth;
        objectIds[i] = objectId;
        colors[i] =
            FloatRgb.packRgb(
                textureFactor * interpolateAttribute(originVertex, 3, dx, dy),
                textureFactor * interpolateAttribute(originVertex, 4, dx, dy),
                textureFactor * interpolateAttribute(originVertex, 5, dx, dy));
      }
    }
  }

  private float interpolateAttribute(int originVertex, int attributeIndex, float dx, float dy) {
    return vertices[originVertex + attributeIndex]
        + dx * gradientX[attributeIndex]
        + dy * gradientY[attributeIndex];
  }

  private float intersectEdge(int startVertex, int endVertex, float scanlineY) {
    return vertices[startVertex]
        + (vertices[endVertex] - vertices[startVertex])
            * (scanlineY - vertices[startVertex + 1])
            / (vertices[endVertex + 1] - vertices[startVertex + 1]);
  }

  /// Returns the first pixel whose center lies past `edgeCoordinate`, clamped to `0..size`.
  private static int getFirstPixel(float edgeCoordinate, int size) {
    return Math.max(0, Math.min(size, (int) (edgeCoordinate + 0.5f)));
  }
}
