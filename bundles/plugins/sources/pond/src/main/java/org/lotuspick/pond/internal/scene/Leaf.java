package org.lotuspick.pond.internal.scene;

import java.util.List;
import java.util.random.RandomGenerator;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.pond.internal.render.FloatRgb;
import org.lotuspick.pond.internal.render.Material;
import org.lotuspick.pond.internal.render.SurfaceMesh;
import org.lotuspick.pond.internal.render.SurfaceMesh.SurfaceFunction;
import org.lotuspick.pond.internal.render.ValueNoise;

/// A circular leaf with a wavy rim: concave on its own stalk, or flat and floating on the water.
record Leaf(Vector3 center, double radius) {
  private static final FloatRgb BLUE_GREEN_COLOR = FloatRgb.of(0x3f8058);
  private static final FloatRgb YELLOW_GREEN_COLOR = FloatRgb.of(0x62a044);
  private static final FloatRgb WITHERED_COLOR = FloatRgb.of(0x9a8c40);
  private static final FloatRgb CENTER_COLOR = FloatRgb.of(0xb4cc90);

  boolean isFloating() {
    return center.z() < 0.05;
  }

  /// @param cameraDistance in meters; selects the level of detail
  List<SurfaceMesh> createMeshes(int stalkObjectId, double cameraDistance, RandomGenerator random) {
    LocalFrame localFrame =
        LocalFrame.of(
            center,
            isFloating()
                ? LocalFrame.UP
                : LocalFrame.sampleUpDirection(0.42, random).plus(new Vector3(0, -0.15, 0)));
    SurfaceMesh blade = createBlade(localFrame, cameraDistance, random);
    boolean isNear = cameraDistance < 3;
    if (isFloating()) {
      return List.of(blade);
    }
    FloatRgb stalkColor = FloatRgb.of(0x6c8c3c).withJitter(random);
    List<Vector3> centerline =
        Stalk.createShaftCurve(
            localFrame.getPoint(0, 0, -0.004), localFrame.direction(), isNear ? 9 : 4, random);
    return List.of(
        blade,
        Stalk.createTubeMesh(
            isNear ? stalkObjectId : SurfaceMesh.BACKGROUND_ID,
            centerline,
            random.nextDouble(0.0035, 0.0055),
            isNear ? 6 : 3,
            (_, ringFraction) -> stalkColor.times(1 - 0.35 * ringFraction)));
  }

  /// Creates the leaf's mesh without its stalk, facing along the z axis of `localFrame`.
  SurfaceMesh createBlade(LocalFrame localFrame, double cameraDistance, RandomGenerator random) {
    double concavity = isFloating() ? 0 : random.nextDouble(0.15, 0.5);
    double rimCurvature = concavity * random.nextDouble(0.2, 0.9);
    double waveAmplitude = isFloating() ? 0.004 : random.nextDouble(0.04, 0.1);
    int waveCount = random.nextInt(4, 8);
    double phase = random.nextDouble(2 * Math.PI);
    FloatRgb baseColor =
        BLUE_GREEN_COLOR.lerp(YELLOW_GREEN_COLOR, random.nextDouble()).withJitter(random);
    double witherFactor = random.nextDouble() < 0.15 ? random.nextDouble(0.5, 1.3) : 0.12;
    boolean isNear = cameraDistance < 3;
    SurfaceFunction<Vector3> blade =
        (angle, t) -> {
          double rimWave = Math.sin(waveCount * angle + phase);
          double foldWave = Math.sin(2 * angle + phase);
          double ringRadius = radius * t * (1 + 0.025 * rimWave + 0.04 * foldWave);
          double curvature = waveAmplitude * (t * rimWave + foldWave) - rimCurvature * t;
          return localFrame.getPoint(angle, ringRadius, radius * t * (concavity + t * curvature));
        };
    SurfaceFunction<FloatRgb> colors =
        (angle, t) -> {
          double noise = 0.4 + ValueNoise.sample(2 * angle, 9 * phase);
          FloatRgb color = baseColor.lerp(CENTER_COLOR, 0.75 - 5 * t);
          return color.lerp(WITHERED_COLOR, witherFactor * t * t * t * noise);
        };
    int segmentCount = cameraDistance < 1.7 ? 64 : isNear ? 40 : 20;
    return new SurfaceMesh(
        SurfaceMesh.BACKGROUND_ID, Material.LEAF, segmentCount, isNear ? 8 : 4, blade, colors);
  }
}
