package org.lotuspick.pond.internal.scene;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.pond.internal.render.Lighting;
import org.lotuspick.pond.internal.render.SurfaceMesh;

/// Generates one scene: first pods, single and clustered, then the surrounding flowers and leaves.
final class SceneGenerator {
  private static final double MIN_DEPTH = 0.4;
  private static final double MAX_DEPTH = 2.2;

  /// Half the width and height of the view frustum at a depth of 1 m, in meters.
  private static final double FRUSTUM_HALF_WIDTH = 0.7;

  private static final double FRUSTUM_HALF_HEIGHT = 0.39;

  private final RandomGenerator random;
  private final Vector3 cameraPosition;
  private final Vector3 forwardAxis;
  private final Vector3 downAxis;
  private final List<Pod> pods = new ArrayList<>();
  private final List<Leaf> leaves = new ArrayList<>();
  private final List<SurfaceMesh> meshes = new ArrayList<>();

  SceneGenerator(RandomGenerator random) {
    this.random = random;
    double pitch = Math.toRadians(random.nextDouble(10, 36));
    cameraPosition =
        new Vector3(
            random.nextDouble(-20, 20), random.nextDouble(-20, 20), random.nextDouble(1.3, 1.55));
    forwardAxis = new Vector3(0, Math.cos(pitch), -Math.sin(pitch));
    downAxis = new Vector3(0, -Math.sin(pitch), -Math.cos(pitch));
  }

  PondScene createScene() {
    repeatAction(random.nextInt(5, 9), this::addCluster);
    repeatAction(random.nextInt(1, 4), () -> tryAddPod(Ripeness.UNRIPE, samplePodPosition()));
    repeatAction(random.nextInt(1, 4), () -> tryAddFlower(samplePodPosition()));
    repeatAction(random.nextInt(5, 14), () -> tryAddFlower(samplePondPosition(2.5, 9, 0.8, 1.25)));
    pods.stream().filter(_ -> random.nextDouble() < 0.13).forEach(this::addOccludingLeaf);
    double density = random.nextDouble(0.7, 1.4);
    addLeaves((int) (70 * density), 0.13, 0.27, () -> samplePondPosition(0.5, 3.2, 0.25, 1.1));
    addLeaves((int) (230 * density), 0.2, 0.36, () -> samplePondPosition(3.2, 11, 0.3, 1));
    addLeaves(60, 0.1, 0.24, () -> samplePondPosition(0.8, 6, 0.005, 0.02));
    return new PondScene(
        cameraPosition,
        cameraPosition.plus(forwardAxis),
        Lighting.createRandom(random),
        List.copyOf(pods),
        List.copyOf(meshes));
  }

  /// Adds one pod or, with probability 0.3, two or three that overlap in the image.
  private void addCluster() {
    Vector3 basePosition = samplePodPosition();
    double directionSign = random.nextBoolean() ? 1 : -1;
    int podCount = random.nextDouble() < 0.7 ? 1 : random.nextInt(2, 4);
    for (int i = 0; i < podCount; i++) {
      tryAddPod(
          Ripeness.LABELED_STAGES.get(random.nextInt(Ripeness.LABELED_STAGES.size())),
          basePosition);
      Vector3 ray = basePosition.minus(cameraPosition).normalize();
      basePosition = basePosition.plus(ray.times(random.nextDouble(0.09, 0.14)));
      double x = directionSign * random.nextDouble(0.04, 0.075);
      basePosition = basePosition.plus(new Vector3(x, 0, random.nextDouble(-0.03, 0.04)));
    }
  }

  private void tryAddPod(Ripeness ripeness, Vector3 basePosition) {
    Pod pod = Pod.createRandom(pods.size() + 1, ripeness, basePosition, random);
    double depth = pod.center().minus(cameraPosition).dot(forwardAxis);
    if (depth >= MIN_DEPTH
        && depth <= MAX_DEPTH
        && isCollisionFree(pod.center(), pod.diameter() / 2)) {
      pods.add(pod);
      meshes.addAll(pod.meshes());
    }
  }

  private void tryAddFlower(Vector3 basePosition) {
    double cameraDistance = basePosition.distanceTo(cameraPosition);
    if (cameraDistance > 0.7 && isCollisionFree(basePosition, 0.13)) {
      meshes.addAll(new Flower(basePosition).createMeshes(cameraDistance, random));
    }
  }

  /// Adds a leaf whose rim partly occludes `pod`.
  private void addOccludingLeaf(Pod pod) {
    double radius = random.nextDouble(0.1, 0.16);
    Vector3 occluderPosition =
        pod.center().minus(pod.center().minus(cameraPosition).normalize().times(radius + 0.07));
    double directionSign = random.nextBoolean() ? 1 : -1;
    tryAddLeaf(
        new Leaf(
            occluderPosition.plus(new Vector3(directionSign * radius * 0.9, 0, -0.15 * radius)),
            radius));
  }

  /// Tries `objectCount` positions, and skips those that are too near to another leaf.
  private void addLeaves(
      int objectCount, double minRadius, double maxRadius, Supplier<Vector3> positionSupplier) {
    for (int i = 0; i < objectCount; i++) {
      Vector3 center = positionSupplier.get();
      double radius = random.nextDouble(minRadius, maxRadius);
      if (leaves.stream()
          .allMatch(leaf -> leaf.center().distanceTo(center) > 0.75 * (leaf.radius() + radius))) {
        tryAddLeaf(new Leaf(center, radius));
      }
    }
  }

  private void tryAddLeaf(Leaf leaf) {
    double cameraDistance = leaf.center().distanceTo(cameraPosition);
    if (cameraDistance > MIN_DEPTH + leaf.radius()
        && isCollisionFree(leaf.center(), leaf.radius())
        && pods.stream().noneMatch(pod -> occludesPod(leaf, pod))) {
      leaves.add(leaf);
      meshes.addAll(
          leaf.createMeshes(PondScene.FIRST_LEAF_STALK_ID + leaves.size(), cameraDistance, random));
    }
  }

  /// Whether the central region of `leaf` intersects the line of sight to `pod`.
  private boolean occludesPod(Leaf leaf, Pod pod) {
    Vector3 podOffset = pod.center().minus(cameraPosition);
    Vector3 leafOffset = leaf.center().minus(cameraPosition);
    return leafOffset.norm() < podOffset.norm()
        && leafOffset.cross(podOffset.normalize()).norm() < 0.6 * leaf.radius();
  }

  /// Whether a sphere intersects no pod and no stalk neck.
  private boolean isCollisionFree(Vector3 center, double radius) {
    return pods.stream()
        .allMatch(pod ->
            pod.center().distanceTo(center) > radius + pod.diameter() / 2
                && pod.stalk().neck().getLast().distanceTo(center) > 0.8 * radius);
  }

  /// Samples a position in the view frustum at a pod's height, biased toward small depths.
  private Vector3 samplePodPosition() {
    while (true) {
      double depth = MIN_DEPTH + (MAX_DEPTH - MIN_DEPTH) * Math.pow(random.nextDouble(), 1.25);
      Vector3 ray =
          forwardAxis
              .plus(new Vector3(FRUSTUM_HALF_WIDTH * random.nextDouble(-0.92, 0.92), 0, 0))
              .plus(downAxis.times(FRUSTUM_HALF_HEIGHT * random.nextDouble(-0.8, 0.65)));
      Vector3 position = cameraPosition.plus(ray.times(depth));
      if (position.z() > 0.6 && position.z() < 1.55) {
        return position;
      }
    }
  }

  /// Samples a position in the sector in front of the camera, uniformly by area.
  private Vector3 samplePondPosition(
      double minDistance, double maxDistance, double minHeight, double maxHeight) {
    double height = random.nextDouble(minHeight, maxHeight);
    double forwardDistance =
        Math.sqrt(random.nextDouble(minDistance * minDistance, maxDistance * maxDistance));
    return new Vector3(
        cameraPosition.x()
            + (FRUSTUM_HALF_WIDTH * forwardDistance + 0.6) * random.nextDouble(-1, 1),
        cameraPosition.y() + forwardDistance,
        height);
  }

  private static void repeatAction(int objectCount, Runnable action) {
    for (int i = 0; i < objectCount; i++) {
      action.run();
    }
  }
}
