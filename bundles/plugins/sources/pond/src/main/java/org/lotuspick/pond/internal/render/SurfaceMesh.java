package org.lotuspick.pond.internal.render;

import org.lotuspick.api.camera.Vector3;

/// A parametric surface, sampled as rings of vertices. Leaves, petals, pods and stalks all use this
/// representation.
public final class SurfaceMesh {
  /// The object ID of unlabeled meshes.
  public static final int BACKGROUND_ID = 0;

  /// A function of the surface parameters of a mesh.
  @FunctionalInterface
  public interface SurfaceFunction<T> {
    /// Evaluates the function at one surface point.
    ///
    /// @param angle around the ring, in radians
    /// @param t from 0 on the first ring to 1 on the last
    T evaluate(double angle, double t);
  }

  final int objectId;
  final Material material;
  final int segmentCount;
  final int ringCount;
  final Vector3[] positions;
  final Vector3[] normals;
  final FloatRgb[] colors;

  /// The x and y of each vertex in the material's texture, in texels.
  final float[] textureCoordinates;

  /// @param objectId the ID that the mesh's pixels have in a [RenderBuffers]
  public SurfaceMesh(
      int objectId,
      Material material,
      int segmentCount,
      int ringCount,
      SurfaceFunction<Vector3> positionFunction,
      SurfaceFunction<FloatRgb> colorFunction) {
    this.objectId = objectId;
    this.material = material;
    this.segmentCount = segmentCount;
    this.ringCount = ringCount;
    positions = new Vector3[segmentCount * ringCount];
    normals = new Vector3[positions.length];
    colors = new FloatRgb[positions.length];
    textureCoordinates = new float[2 * positions.length];
    for (int segment = 0; segment < segmentCount; segment++) {
      double angle = 2 * Math.PI * segment / segmentCount;
      double cos = Math.cos(angle);
      double sin = Math.sin(angle);
      for (int ring = 0; ring < ringCount; ring++) {
        int i = getVertexIndex(segment, ring);
        double t = ring / (ringCount - 1.0);
        positions[i] = positionFunction.evaluate(angle, t);
        colors[i] = colorFunction.evaluate(angle, t);
        textureCoordinates[2 * i] = (float) (Material.TEXTURE_SIZE * (0.5 + 0.49 * t * cos));
        textureCoordinates[2 * i + 1] = (float) (Material.TEXTURE_SIZE * (0.5 + 0.49 * t * sin));
      }
    }
    for (int i = 0; i < positions.length; i++) {
      normals[i] = computeNormal(i % segmentCount, i / segmentCount);
    }
  }

  int getVertexIndex(int segment, int ring) {
    return ring * segmentCount
        + (segment == segmentCount ? 0 : segment < 0 ? segmentCount - 1 : segment);
  }

  private Vector3 computeNormal(int segment, int ring) {
    // The first ring may degenerate to a point, so it uses the tangent of the second ring.
    int tangentRing = Math.max(1, ring);
    Vector3 ringTangent =
        positions[getVertexIndex(segment + 1, tangentRing)].minus(
            positions[getVertexIndex(segment - 1, tangentRing)]);
    Vector3 longitudinalTangent =
        positions[getVertexIndex(segment, Math.min(ringCount - 1, ring + 1))].minus(
            positions[getVertexIndex(segment, Math.max(0, ring - 1))]);
    Vector3 normal = ringTangent.cross(longitudinalTangent);
    return normal.times(1 / (normal.norm() + 1e-15));
  }
}
