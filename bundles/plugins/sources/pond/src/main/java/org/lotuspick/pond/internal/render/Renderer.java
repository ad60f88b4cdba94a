package org.lotuspick.pond.internal.render;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.random.RandomGenerator;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.vision.Image;

/// Renders meshes from a pinhole camera.
public final class Renderer {
  /// In meters. Triangles with a vertex at a smaller depth are culled.
  private static final double NEAR_PLANE = 0.05;

  private Renderer() {}

  /// Renders `meshes` and the background into color, inverse depth and object ID buffers.
  ///
  /// @param noiseRandom generates the color sensor's noise
  public static RenderBuffers renderScene(
      List<SurfaceMesh> meshes,
      Lighting lighting,
      PinholeCamera camera,
      RandomGenerator noiseRandom) {
    PinholeCamera reflectedCamera =
        camera.createReflection(BackgroundRenderer.REFLECTION_DOWNSCALE);
    Rasterizer rasterizer = new Rasterizer(camera.width(), camera.height());
    Rasterizer reflection = new Rasterizer(reflectedCamera.width(), reflectedCamera.height());
    // Front-to-back order minimizes overdraw.
    List<SurfaceMesh> sortedMeshes = new ArrayList<>(meshes);
    sortedMeshes.sort(
        Comparator.comparingDouble(mesh -> camera.toCameraFrame(mesh.positions[0]).z()));
    List<Runnable> stalkDrawCalls = new ArrayList<>();
    for (SurfaceMesh mesh : sortedMeshes) {
      float[] vertices = shadeVertices(mesh, lighting, camera.position());
      reflection.drawMesh(mesh, projectVertices(mesh, reflectedCamera, vertices));
      Runnable drawCall = () -> rasterizer.drawMesh(mesh, projectVertices(mesh, camera, vertices));
      if (mesh.material == Material.STALK) {
        stalkDrawCalls.add(drawCall);
      } else {
        drawCall.run();
      }
    }
    new BackgroundRenderer(camera, lighting, reflection).fillBackground(rasterizer);
    float[] inverseDepthWithoutStalks = rasterizer.inverseDepth.clone();
    stalkDrawCalls.forEach(Runnable::run);
    return new RenderBuffers(
        applyBlurAndNoise(rasterizer, noiseRandom),
        rasterizer.inverseDepth,
        inverseDepthWithoutStalks,
        rasterizer.objectIds);
  }

  private static float[] shadeVertices(
      SurfaceMesh mesh, Lighting lighting, Vector3 cameraPosition) {
    float[] vertices = new float[Rasterizer.VERTEX_STRIDE * mesh.positions.length];
    for (int i = 0; i < mesh.positions.length; i++) {
      int offset = i * Rasterizer.VERTEX_STRIDE;
      FloatRgb color = lighting.shadeVertex(mesh, i, cameraPosition);
      vertices[offset + 3] = (float) color.red();
      vertices[offset + 4] = (float) color.green();
      vertices[offset + 5] = (float) color.blue();
      vertices[offset + 6] = mesh.textureCoordinates[2 * i];
      vertices[offset + 7] = mesh.textureCoordinates[2 * i + 1];
    }
    return vertices;
  }

  private static float[] projectVertices(SurfaceMesh mesh, PinholeCamera camera, float[] vertices) {
    for (int i = 0; i < mesh.positions.length; i++) {
      int offset = i * Rasterizer.VERTEX_STRIDE;
      Vector3 point = camera.toCameraFrame(mesh.positions[i]);
      double inverseDepth = point.z() < NEAR_PLANE ? 0 : 1 / point.z();
      vertices[offset] =
          (float) (camera.width() / 2.0 + camera.focalLength() * point.x() * inverseDepth);
      vertices[offset + 1] =
          (float) (camera.height() / 2.0 + camera.focalLength() * point.y() * inverseDepth);
      vertices[offset + 2] = (float) inverseDepth;
    }
    return vertices;
  }

  /// Applies lens blur and adds sensor noise.
  private static Image applyBlurAndNoise(Rasterizer rasterizer, RandomGenerator noiseRandom) {
    int width = rasterizer.width;
    int[] sourcePixels = rasterizer.colors;
    byte[] rgb = new byte[3 * sourcePixels.length];
    for (int y = 0, i = 0; y < rasterizer.height; y++) {
      int upOffset = y > 0 ? width : 0;
      int downOffset = y + 1 < rasterizer.height ? width : 0;
      for (int x = 0; x < width; x++, i++) {
        int horizontalMean =
            averageColors(sourcePixels[x > 0 ? i - 1 : i], sourcePixels[x + 1 < width ? i + 1 : i]);
        int verticalMean = averageColors(sourcePixels[i - upOffset], sourcePixels[i + downOffset]);
        int neighborMean = averageColors(horizontalMean, verticalMean);
        int blurredPixel =
            averageColors(neighborMean, averageColors(neighborMean, sourcePixels[i]));
        int noise = noiseRandom.nextInt() & 3;
        rgb[3 * i] = (byte) Math.min(255, (blurredPixel >> 16) + noise);
        rgb[3 * i + 1] = (byte) Math.min(255, ((blurredPixel >> 8) & 255) + noise);
        rgb[3 * i + 2] = (byte) Math.min(255, (blurredPixel & 255) + noise);
      }
    }
    return new Image(width, rasterizer.height, rgb);
  }

  /// Returns the per-channel mean of two packed RGB colors.
  private static int averageColors(int a, int b) {
    return (a & b) + (((a ^ b) & 0xfefefe) >> 1);
  }
}
