package org.lotuspick.pond.internal.scene;

import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.random.RandomGenerator;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.pond.internal.render.FloatRgb;
import org.lotuspick.pond.internal.render.Material;
import org.lotuspick.pond.internal.render.SurfaceMesh;
import org.lotuspick.pond.internal.render.SurfaceMesh.SurfaceFunction;

/// A seed pod on its stalk.
///
/// @param id 1-based and unique within the scene
/// @param center the center of the pod, excluding its stalk
public record Pod(
    int id,
    Ripeness ripeness,
    Vector3 center,
    double diameter,
    Stalk stalk,
    List<SurfaceMesh> meshes) {
  private static final double GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

  static Pod createRandom(int id, Ripeness ripeness, Vector3 basePosition, RandomGenerator random) {
    boolean isUnripe = ripeness == Ripeness.UNRIPE;
    double radius = isUnripe ? random.nextDouble(0.011, 0.018) : random.nextDouble(0.032, 0.052);
    double height = radius * (isUnripe ? random.nextDouble(2.1, 2.7) : random.nextDouble(1, 1.35));
    Stalk stalk =
        Stalk.createRandom(basePosition, FloatRgb.of(ripeness.stalkRgb).withJitter(random), random);
    Vector3 tiltOffset =
        new Vector3(random.nextDouble(-0.15, 0.15), random.nextDouble(-0.6, 0.1), 0);
    LocalFrame localFrame =
        LocalFrame.of(basePosition, stalk.getTipFrame().direction().plus(tiltOffset));
    double phase = random.nextDouble(2 * Math.PI);
    DoubleUnaryOperator rimRadius =
        angle -> radius * (1 + 0.03 * Math.sin(3 * angle + phase) + 0.02 * Math.sin(8 * angle));
    DoubleUnaryOperator topHeight = t -> height + 0.13 * radius * (1 - t * t * t);
    FloatRgb sideColor = FloatRgb.of(ripeness.sideRgb).withJitter(random);
    FloatRgb topColor = FloatRgb.of(ripeness.topRgb).withJitter(random);
    FloatRgb seedColor = FloatRgb.of(ripeness.seedRgb).withJitter(random);

    int objectId = 2 * id;
    List<SurfaceMesh> meshes = new ArrayList<>(stalk.createMeshes(objectId + 1));
    double baseRadius = 1.1 * stalk.radius();
    SurfaceFunction<Vector3> sideSurface =
        (angle, t) -> {
          double weight = Math.pow(Math.sin(t * Math.PI / 2), isUnripe ? 0.8 : 1.25);
          double ringRadius = baseRadius + (rimRadius.applyAsDouble(angle) - baseRadius) * weight;
          return localFrame.getPoint(angle, ringRadius, (height + baseRadius) * t - baseRadius);
        };
    SurfaceFunction<FloatRgb> sideColors = (_, t) -> stalk.color().lerp(sideColor, 0.3 + 3 * t);
    meshes.add(new SurfaceMesh(objectId, Material.RIBBED, 24, 9, sideSurface, sideColors));
    SurfaceFunction<Vector3> top =
        (angle, t) ->
            localFrame.getPoint(
                angle, t * rimRadius.applyAsDouble(angle), topHeight.applyAsDouble(t));
    SurfaceFunction<FloatRgb> topColors = (_, t) -> t < 1 ? topColor : sideColor.times(0.85);
    meshes.add(new SurfaceMesh(objectId, Material.SMOOTH, 24, 7, top, topColors));
    int seedCount = isUnripe ? random.nextInt(7, 12) : random.nextInt(13, 26);
    double seedRadius = radius * (isUnripe ? 0.3 : 0.62) / Math.sqrt(seedCount);
    for (int i = 0; i < seedCount; i++) {
      double t = 0.78 * Math.sqrt((i + 0.4) / seedCount);
      Vector3 origin =
          localFrame.getPoint(phase + i * GOLDEN_ANGLE, t * radius, topHeight.applyAsDouble(t));
      LocalFrame seedFrame = LocalFrame.of(origin, localFrame.direction());
      meshes.add(createSeedMesh(objectId, seedFrame, seedRadius, seedColor, topColor));
    }
    Vector3 center = localFrame.getPoint(0, 0, 0.6 * height);
    return new Pod(id, ripeness, center, 2 * radius, stalk, List.copyOf(meshes));
  }

  /// Returns the object ID of the pod's pixels, excluding its stalk.
  public int getPodObjectId() {
    return 2 * id;
  }

  /// Returns the object ID of the pixels of the stalk's neck.
  public int getNeckObjectId() {
    return 2 * id + 1;
  }

  /// Creates a dome-shaped seed with a dark tip and a dark border.
  private static SurfaceMesh createSeedMesh(
      int objectId, LocalFrame seedFrame, double radius, FloatRgb seedColor, FloatRgb topColor) {
    double[] radii = {0, 0.25, 0.65, 0.85, 1.1};
    double[] heights = {0.85, 0.7, 0.45, 0.2, 0.05};
    FloatRgb darkColor = seedColor.times(0.3);
    FloatRgb[] colors = {
      darkColor, seedColor.times(1.1), seedColor, darkColor, topColor.times(0.85)
    };
    SurfaceFunction<Vector3> dome =
        (angle, t) ->
            seedFrame.getPoint(
                angle, radius * radii[(int) (4 * t)], radius * heights[(int) (4 * t)]);
    return new SurfaceMesh(objectId, Material.SMOOTH, 8, 5, dome, (_, t) -> colors[(int) (4 * t)]);
  }
}
