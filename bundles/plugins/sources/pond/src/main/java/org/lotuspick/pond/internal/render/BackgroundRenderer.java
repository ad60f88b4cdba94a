package org.lotuspick.pond.internal.render;

import org.lotuspick.api.camera.Vector3;

/// Fills the pixels that no mesh covers: rippled water at z = 0 that reflects the plants and the
/// sky, a distant shore with trees, and the sky.
final class BackgroundRenderer {
  /// The downscale factor of the reflection image's width and height.
  static final int REFLECTION_DOWNSCALE = 4;

  /// The depth at which the water ends, in meters.
  private static final double SHORE_DISTANCE = 12;

  private static final FloatRgb DUCKWEED_COLOR = FloatRgb.of(0x6f9440);
  private static final FloatRgb FAR_LEAF_COLOR = FloatRgb.of(0x5c9058);
  private static final FloatRgb TREE_COLOR = FloatRgb.of(0x2f4f34);
  private static final FloatRgb CLOUD_COLOR = FloatRgb.of(0xf0f2f4);

  private final PinholeCamera camera;
  private final Lighting lighting;
  private final Rasterizer reflection;

  BackgroundRenderer(PinholeCamera camera, Lighting lighting, Rasterizer reflection) {
    this.camera = camera;
    this.lighting = lighting;
    this.reflection = reflection;
  }

  void fillBackground(Rasterizer rasterizer) {
    Vector3 rayStep = camera.rightAxis().times(1 / camera.focalLength());
    for (int y = 0, i = 0; y < rasterizer.height; y++) {
      Vector3 firstRay = camera.getRayDirection(0.5, y + 0.5);
      int lastShadedX = -2;
      int packedColor = 0;
      for (int x = 0; x < rasterizer.width; x++, i++) {
        if (rasterizer.inverseDepth[i] == 0) {
          double inverseDepth =
              Math.max(0, -(firstRay.z() + x * rayStep.z()) / camera.position().z());
          // The background has little detail, so two adjacent pixels share one color.
          if (x > lastShadedX + 1) {
            Vector3 ray = firstRay.plus(rayStep.times(x));
            packedColor =
                (inverseDepth > 1 / SHORE_DISTANCE
                        ? shadeWater(ray, 1 / inverseDepth, x, y)
                        : shadeHorizon(ray))
                    .toPackedRgb();
            lastShadedX = x;
          }
          rasterizer.inverseDepth[i] = (float) inverseDepth;
          rasterizer.colors[i] = packedColor;
        }
      }
    }
  }

  private FloatRgb shadeWater(Vector3 ray, double depth, int x, int y) {
    double worldX = camera.position().x() + depth * ray.x() + 99;
    double worldY = camera.position().y() + depth * ray.y() + 99;
    double ripple = ValueNoise.sample(9 * worldX, 22 * worldY) - 0.5;
    double rippleOffset = ripple * camera.focalLength() * 0.022 / depth;
    int column =
        Math.clamp((int) (x + rippleOffset) / REFLECTION_DOWNSCALE, 0, reflection.width - 1);
    int row = Math.clamp((int) (y + rippleOffset) / REFLECTION_DOWNSCALE, 0, reflection.height - 1);
    int i = row * reflection.width + column;
    FloatRgb reflectedColor =
        reflection.inverseDepth[i] > 0
            ? FloatRgb.of(reflection.colors[i]).times(0.6)
            : lighting.skyColor();
    double speckleNoise = ValueNoise.sample(70 * worldX, 70 * worldY);
    boolean isDuckweed =
        0.5 * ValueNoise.sample(1.3 * worldX, 1.3 * worldY)
                + 0.2 * ValueNoise.sample(7 * worldX, 7 * worldY)
                + 0.3 * speckleNoise
            > 0.76;
    return isDuckweed
        ? DUCKWEED_COLOR.times(lighting.ambientIntensity() * (0.7 + 0.4 * speckleNoise))
        : lighting.waterColor().lerp(reflectedColor, 0.68 + 0.4 * ray.z() + 0.07 * ripple);
  }

  private FloatRgb shadeHorizon(Vector3 ray) {
    double noiseX = 9 + ray.x();
    double noiseY = 9 + ray.z();
    double foliageNoise = ValueNoise.sample(110 * noiseX, 130 * noiseY);
    double treeLineHeight =
        0.02
            + 0.05 * ValueNoise.sample(7 * noiseX, lighting.sunDirection().x() * 9 + 9)
            + 0.02 * foliageNoise;
    if (ray.z() > treeLineHeight) {
      return lighting
          .skyColor()
          .lerp(CLOUD_COLOR, 0.3 * ValueNoise.sample(12 * noiseX, 45 * noiseY));
    }
    FloatRgb vegetationColor =
        ray.z() > -0.03
            ? TREE_COLOR.times(0.85 + 0.3 * foliageNoise)
            : FAR_LEAF_COLOR.times(0.6 + 0.7 * ValueNoise.sample(45 * noiseX, 170 * noiseY));
    return vegetationColor
        .times(lighting.ambientIntensity() + 0.4 * lighting.directIntensity())
        .lerp(lighting.skyColor(), Lighting.getHazeFraction(SHORE_DISTANCE));
  }
}
