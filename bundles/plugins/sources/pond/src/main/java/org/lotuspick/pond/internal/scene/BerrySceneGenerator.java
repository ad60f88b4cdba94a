package org.lotuspick.pond.internal.scene;

import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.pond.internal.render.FloatRgb;
import org.lotuspick.pond.internal.render.Lighting;
import org.lotuspick.pond.internal.render.Material;
import org.lotuspick.pond.internal.render.SurfaceMesh;
import org.lotuspick.pond.internal.render.SurfaceMesh.SurfaceFunction;

/// Generates a close-range scene: clusters of berries on thin stems, among leaves. Lengths are in
/// meters, and the optical axis is horizontal, along y.
final class BerrySceneGenerator {
  /// The depth range of the berry surfaces.
  private static final double MIN_DEPTH = 0.07;

  private static final double MAX_DEPTH = 0.3;
  private static final double STEM_RADIUS = 0.001;
  private static final FloatRgb STEM_COLOR = FloatRgb.of(0x8cae50);
  private static final FloatRgb CALYX_COLOR = FloatRgb.of(0x3f7a34);

  /// In the order of [Ripeness#LABELED_STAGES].
  private static final List<FloatRgb> SKIN_COLORS =
      List.of(FloatRgb.of(0xb4cc78), FloatRgb.of(0xe09a70), FloatRgb.of(0xc8202c));

  private final RandomGenerator random;
  private final Vector3 cameraPosition;
  private final List<Pod> berries = new ArrayList<>();
  private final List<SurfaceMesh> meshes = new ArrayList<>();

  BerrySceneGenerator(RandomGenerator random) {
    this.random = random;
    cameraPosition = new Vector3(random.nextDouble(-20, 20), random.nextDouble(-20, 20), 1);
  }

  PondScene createScene() {
    for (int remainingCount = random.nextInt(2, 5); remainingCount > 0; remainingCount--) {
      addCluster();
    }
    // A few leaves among the berries occlude them or lie close behind their stems.
    for (int i = 0; i < 4; i++) {
      addLeaf(samplePosition(random.nextDouble(0.12, 0.34), 1), random.nextDouble(0.015, 0.03));
    }
    for (int i = 0; i < 110; i++) {
      addLeaf(samplePosition(random.nextDouble(0.36, 0.6), 1.2), random.nextDouble(0.035, 0.07));
    }
    return new PondScene(
        cameraPosition,
        cameraPosition.plus(new Vector3(0, 1, 0)),
        Lighting.createRandom(random),
        List.copyOf(berries),
        List.copyOf(meshes));
  }

  /// Adds up to 5 berries, 0 to a few centimeters apart, whose stems converge above them.
  private void addCluster() {
    Vector3 center =
        samplePosition(random.nextDouble(MIN_DEPTH + 0.02, MAX_DEPTH), 0.65)
            .minus(LocalFrame.UP.times(0.015));
    Vector3 branchPoint = center.plus(sampleOffset(0.03)).plus(LocalFrame.UP.times(0.11));
    for (int remainingCount = random.nextInt(3, 6); remainingCount > 0; remainingCount--) {
      Vector3 position = center.plus(sampleOffset(0.035));
      double radius = random.nextDouble(0.0125, 0.02);
      double surfaceDepth = position.y() - cameraPosition.y() - radius;
      if (surfaceDepth >= MIN_DEPTH
          && surfaceDepth <= MAX_DEPTH
          && isCollisionFree(position, 1.1 * radius)) {
        addBerry(position, radius, branchPoint);
      }
    }
  }

  private void addBerry(Vector3 center, double radius, Vector3 branchPoint) {
    LocalFrame localFrame =
        LocalFrame.of(center, branchPoint.minus(center).normalize().plus(sampleOffset(0.25)));
    double halfLength = radius * random.nextDouble(1, 1.2);
    Vector3 topPoint = localFrame.getPoint(0, 0, halfLength);
    List<Vector3> centerline =
        Stalk.sampleBezierCurve(
            topPoint, localFrame.getPoint(0, 0, halfLength + 0.04), branchPoint, 13);
    if (!centerline.stream().allMatch(point -> isCollisionFree(point, STEM_RADIUS))) {
      return;
    }
    // The label ends where the stems of a cluster begin to merge.
    FloatRgb stemColor = STEM_COLOR.withJitter(random);
    Stalk stem =
        new Stalk(centerline.subList(0, 10), centerline.subList(9, 13), STEM_RADIUS, stemColor);
    int ripenessIndex = random.nextInt(SKIN_COLORS.size());
    FloatRgb skinColor = SKIN_COLORS.get(ripenessIndex).withJitter(random);
    int berryId = berries.size() + 1;
    List<SurfaceMesh> berryMeshes = new ArrayList<>(stem.createMeshes(2 * berryId + 1));
    SurfaceFunction<Vector3> skin =
        (angle, t) -> {
          double height = Math.cos(Math.PI * t);
          // Widest above the middle, like a strawberry.
          double ringRadius = radius * Math.sin(Math.PI * t) * (0.98 + 0.2 * height);
          return localFrame.getPoint(angle, ringRadius, halfLength * height);
        };
    SurfaceFunction<FloatRgb> colors =
        (angle, t) -> t < 0.17 + 0.08 * Math.sin(8 * angle) ? CALYX_COLOR : skinColor;
    berryMeshes.add(new SurfaceMesh(2 * berryId, Material.SMOOTH, 32, 17, skin, colors));
    Ripeness ripeness = Ripeness.LABELED_STAGES.get(ripenessIndex);
    berries.add(new Pod(berryId, ripeness, center, 2 * radius, stem, List.copyOf(berryMeshes)));
    meshes.addAll(berryMeshes);
  }

  private void addLeaf(Vector3 center, double radius) {
    if (isCollisionFree(center, radius)) {
      LocalFrame localFrame =
          LocalFrame.of(center, new Vector3(0, -1, 0.4).plus(sampleOffset(0.5)));
      meshes.add(
          new Leaf(center, radius)
              .createBlade(localFrame, center.distanceTo(cameraPosition), random));
    }
  }

  /// Whether a sphere intersects no berry and no stem.
  private boolean isCollisionFree(Vector3 center, double radius) {
    return berries.stream()
        .allMatch(berry ->
            berry.center().distanceTo(center) > radius + berry.diameter() / 2
                && berry.stalk().neck().stream()
                    .allMatch(point -> point.distanceTo(center) > radius + STEM_RADIUS));
  }

  /// Samples a position at `depth`, within `fraction` of the field of view.
  private Vector3 samplePosition(double depth, double fraction) {
    double x = random.nextDouble(-fraction, fraction);
    double z = 9.0 / 16 * random.nextDouble(-fraction, fraction);
    return cameraPosition.plus(new Vector3(x, 1, z).times(depth));
  }

  private Vector3 sampleOffset(double maxOffset) {
    return new Vector3(
        random.nextDouble(-maxOffset, maxOffset),
        random.nextDouble(-maxOffset, maxOffset),
        random.nextDouble(-maxOffset, maxOffset));
  }
}
