package org.lotuspick.localization;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.api.vision.Point;
import org.lotuspick.testkit.TestParts;

/// A synthetic scene of discs and polylines for a 640 x 480 camera, with the background at 4 m.
final class SyntheticScene {
  static final Intrinsics INTRINSICS = new Intrinsics(640, 480, 600, 600, 319.5, 239.5);
  static final PickClasses POD_CLASSES = new PickClasses(Set.of("pod"), "stalk");

  final List<Instance> instances = new ArrayList<>();
  private final short[] depthMillimeters = new short[640 * 480];

  SyntheticScene() {
    Arrays.fill(depthMillimeters, (short) 4000);
  }

  static Mask createDiscMask(double x, double y, double radius) {
    return Mask.fromPredicate(
        0, 0, 640, 480, (i, j) -> Math.hypot(i + 0.5 - x, j + 0.5 - y) <= radius);
  }

  /// A polyline 8 pixels wide; `coordinates` holds its vertices as interleaved x and y.
  static Mask createPolylineMask(double... coordinates) {
    List<Mask> segmentMasks = new ArrayList<>();
    for (int i = 0; i + 3 < coordinates.length; i += 2) {
      double length =
          Math.hypot(coordinates[i + 2] - coordinates[i], coordinates[i + 3] - coordinates[i + 1]);
      double dx = 4 * (coordinates[i + 3] - coordinates[i + 1]) / length;
      double dy = 4 * (coordinates[i] - coordinates[i + 2]) / length;
      segmentMasks.add(
          Region.fromPolygon(
                  coordinates[i] + dx,
                  coordinates[i + 1] + dy,
                  coordinates[i + 2] + dx,
                  coordinates[i + 3] + dy,
                  coordinates[i + 2] - dx,
                  coordinates[i + 3] - dy,
                  coordinates[i] - dx,
                  coordinates[i + 1] - dy)
              .toMask(640, 480));
    }
    return Mask.computeUnion(segmentMasks);
  }

  /// Adds an instance with the constant depth `depthMeters`.
  Instance addInstance(String className, Mask mask, double depthMeters) {
    fillDepth(mask, depthMeters);
    instances.add(new Instance(className, 0.9, mask.computeBounds(), mask));
    return instances.getLast();
  }

  /// Adds an instance with the depth of a sphere in the camera frame.
  void addSphere(String className, Vector3 center, double radius) {
    Mask mask =
        Mask.fromPredicate(
            0,
            0,
            640,
            480,
            (x, y) -> {
              Vector3 ray = INTRINSICS.deproject(new Point(x + 0.5, y + 0.5), 1).normalize();
              double squaredHalfChord = radius * radius - Math.pow(center.cross(ray).norm(), 2);
              if (squaredHalfChord > 0) {
                double z = ray.z() * (center.dot(ray) - Math.sqrt(squaredHalfChord));
                depthMillimeters[y * 640 + x] = (short) Math.round(1000 * z);
              }
              return squaredHalfChord > 0;
            });
    instances.add(new Instance(className, 0.9, mask.computeBounds(), mask));
  }

  void fillDepth(Mask mask, double depthMeters) {
    mask.forEachRun((y, x1, x2) ->
        Arrays.fill(
            depthMillimeters, y * 640 + x1, y * 640 + x2, (short) Math.round(1000 * depthMeters)));
  }

  Frame toFrame() {
    return new Frame(
        "sketch",
        Image.filled(640, 480, 0),
        INTRINSICS,
        new DepthImage(INTRINSICS, 0.001, depthMillimeters),
        null,
        null,
        null);
  }

  Picks localizeTargets(String strategyName) {
    PluginRegistry registry = TestParts.fromClassPath();
    return new TargetLocalizer(registry)
        .localizeTargets(
            toFrame(),
            instances,
            POD_CLASSES,
            LocalizationStrategy.fromName(registry, strategyName));
  }
}
