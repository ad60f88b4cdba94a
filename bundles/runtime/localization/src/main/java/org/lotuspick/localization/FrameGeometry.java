package org.lotuspick.localization;

import static java.util.Objects.requireNonNull;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.pick.Sphere;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Point;
import org.lotuspick.support.geometry.BoxIndex;
import org.lotuspick.support.pick.FruitGeometry;

/// One frame's depth image and camera pose, and the geometry of each fruit in it.
final class FrameGeometry {
  /// The tangent of the angle from the optical axis beyond which distortion models diverge.
  private static final double MAX_TANGENT = 3;

  private final DepthImage depthImage;
  private final Pose cameraPose;
  private final IdentityHashMap<Instance, Optional<FruitGeometry>> fruitGeometryCache =
      new IdentityHashMap<>();
  private final BoxIndex<Instance> fruitIndex;

  /// @param depthImage aligned to the color image
  /// @param cameraPose the camera's pose in the targets' reference frame (the output frame)
  /// @param instances all fruits, with non-empty masks
  FrameGeometry(DepthImage depthImage, Pose cameraPose, List<Instance> instances) {
    this.depthImage = depthImage;
    this.cameraPose = cameraPose;
    fruitIndex = new BoxIndex<>(instances, FrameGeometry::computeSphereBounds);
  }

  /// The sphere of an occluded or elongated fruit extends beyond its mask's bounds.
  private static Box computeSphereBounds(Instance fruit) {
    Box bounds = requireNonNull(fruit.mask()).computeBounds();
    return bounds.widened(Math.max(bounds.width(), bounds.height()));
  }

  DepthImage getDepth() {
    return depthImage;
  }

  Pose getCameraPose() {
    return cameraPose;
  }

  /// In the camera frame; empty if the fruit has too few depth samples.
  Optional<FruitGeometry> getFruitGeometry(Instance fruit) {
    return fruitGeometryCache.computeIfAbsent(
        fruit, _ -> FruitGeometry.measure(requireNonNull(fruit.mask()), depthImage));
  }

  /// The fruits that may overlap `box`.
  List<Instance> findFruitsNear(Box box) {
    return fruitIndex.findOverlapping(box);
  }

  /// The pixel of a position in the output frame; empty if that is far out of view.
  Optional<Point> projectPoint(Vector3 position) {
    return Optional.of(cameraPose.inverse().apply(position))
        .filter(cameraPoint ->
            Math.hypot(cameraPoint.x(), cameraPoint.y()) < MAX_TANGENT * cameraPoint.z())
        .map(depthImage.intrinsics()::project);
  }

  /// Whether `sphere`, in the output frame, is in view with no depth sample on or in front of it.
  boolean isFreeSpace(Sphere sphere) {
    double z = cameraPose.inverse().apply(sphere.center()).z();
    return projectPoint(sphere.center())
        .filter(pixel ->
            isFreeSpace(
                pixel, sphere.radius() / z * depthImage.intrinsics().fx(), z + sphere.radius()))
        .isPresent();
  }

  /// Whether a disc's central region is in the image and has no depth sample up to `maxDepth`.
  boolean isFreeSpace(Point center, double radius, double maxDepth) {
    for (int row = -1; row <= 1; row++) {
      for (int column = -1; column <= 1; column++) {
        int x = (int) Math.floor(center.x() + column * radius / 4);
        int y = (int) Math.floor(center.y() + row * radius / 4);
        boolean isInImage =
            x >= 0
                && y >= 0
                && x < depthImage.intrinsics().width()
                && y < depthImage.intrinsics().height();
        if (!isInImage
            || (depthImage.getRawValue(x, y) > 0 && depthImage.metres(x, y) <= maxDepth)) {
          return false;
        }
      }
    }
    return true;
  }
}
