package org.lotuspick.pond.internal.scene;

import static org.lotuspick.pond.internal.render.SurfaceMesh.BACKGROUND_ID;

import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.pond.internal.render.FloatRgb;
import org.lotuspick.pond.internal.render.Material;
import org.lotuspick.pond.internal.render.SurfaceMesh;
import org.lotuspick.pond.internal.render.SurfaceMesh.SurfaceFunction;

/// A pink or white flower on its stalk, either a bud or open around a yellow receptacle.
record Flower(Vector3 basePosition) {
  private static final FloatRgb CREAM_COLOR = FloatRgb.of(0xfff0e0);
  private static final FloatRgb PINK_COLOR = FloatRgb.of(0xf0589c);
  private static final FloatRgb YELLOW_COLOR = FloatRgb.of(0xf0cc38);

  /// @param cameraDistance in meters; selects the level of detail
  List<SurfaceMesh> createMeshes(double cameraDistance, RandomGenerator random) {
    Stalk stalk =
        Stalk.createRandom(
            basePosition, FloatRgb.of(Ripeness.GREEN.stalkRgb).withJitter(random), random);
    LocalFrame localFrame =
        LocalFrame.of(basePosition, stalk.getTipFrame().direction().plus(LocalFrame.UP));
    FloatRgb tipColor =
        CREAM_COLOR.lerp(PINK_COLOR, random.nextDouble() < 0.2 ? 0.1 : random.nextDouble(0.65, 1));
    double petalLength = random.nextDouble(0.08, 0.115);
    List<SurfaceMesh> meshes = new ArrayList<>(stalk.createMeshes(BACKGROUND_ID));
    if (random.nextDouble() < 0.3) {
      SurfaceFunction<Vector3> bud =
          (angle, t) -> {
            double radius = 0.27 * petalLength * Math.sin(Math.PI * Math.pow(t, 0.7));
            return localFrame.getPoint(angle, radius, 0.85 * petalLength * t);
          };
      SurfaceFunction<FloatRgb> budColor = (_, t) -> stalk.color().lerp(tipColor, 2.2 * t);
      meshes.add(new SurfaceMesh(BACKGROUND_ID, Material.PETAL, 12, 9, bud, budColor));
      return meshes;
    }
    SurfaceFunction<Vector3> receptacle =
        (angle, t) -> localFrame.getPoint(angle, 0.024 * Math.sin(2.4 * t), 0.04 - 0.03 * t * t);
    meshes.add(
        new SurfaceMesh(BACKGROUND_ID, Material.RIBBED, 12, 4, receptacle, (_, _) -> YELLOW_COLOR));
    double openingFactor = random.nextDouble(0.75, 1.1);
    for (int i = 0; i < 18; i++) {
      double openingAngle = openingFactor * (0.65 + 0.048 * i);
      meshes.add(
          createPetal(
              localFrame, 2.4 * i, openingAngle, petalLength, tipColor, cameraDistance < 3));
    }
    return meshes;
  }

  /// Creates a pointed, concave petal at `openingAngle` radians to the axis that curves inward.
  private static SurfaceMesh createPetal(
      LocalFrame localFrame,
      double azimuth,
      double openingAngle,
      double petalLength,
      FloatRgb tipColor,
      boolean isNear) {
    Vector3 radialDirection = localFrame.getPoint(azimuth, 1, 0).minus(localFrame.origin());
    Vector3 tangentDirection = localFrame.direction().cross(radialDirection);
    return new SurfaceMesh(
        BACKGROUND_ID,
        Material.PETAL,
        isNear ? 12 : 6,
        isNear ? 4 : 2,
        (angle, radiusFraction) -> {
          double lengthFraction = 0.5 + 0.5 * radiusFraction * Math.cos(angle);
          double sine = Math.sin(angle);
          double widthFraction = 0.27 * radiusFraction * sine * (0.6 + 0.4 * Math.abs(sine));
          double tiltAngle =
              openingAngle + 0.35 - 0.55 * lengthFraction - 2.2 * widthFraction * widthFraction;
          return localFrame
              .getPoint(
                  azimuth,
                  petalLength * lengthFraction * Math.sin(tiltAngle),
                  petalLength * lengthFraction * Math.cos(tiltAngle))
              .plus(tangentDirection.times(petalLength * widthFraction));
        },
        (angle, radiusFraction) ->
            CREAM_COLOR.lerp(
                tipColor, 0.45 + 0.5 * radiusFraction * Math.cos(angle) + 0.15 * radiusFraction));
  }
}
