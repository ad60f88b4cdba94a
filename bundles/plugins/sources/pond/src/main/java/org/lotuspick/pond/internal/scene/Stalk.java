package org.lotuspick.pond.internal.scene;

import static org.lotuspick.pond.internal.render.SurfaceMesh.BACKGROUND_ID;

import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.pond.internal.render.FloatRgb;
import org.lotuspick.pond.internal.render.Material;
import org.lotuspick.pond.internal.render.SurfaceMesh;
import org.lotuspick.pond.internal.render.SurfaceMesh.SurfaceFunction;

/// The stalk of a pod or a flower: a short neck, a distinct bend, and a long shaft into the water.
///
/// @param neck the centerline from the top down to the bend
public record Stalk(List<Vector3> neck, List<Vector3> shaft, double radius, FloatRgb color) {
  private static final FloatRgb NODE_COLOR = FloatRgb.of(0x4a4424);
  private static final FloatRgb SHAFT_COLOR = FloatRgb.of(0x4c6a30);

  /// Creates a stalk below `topPoint`. It bends mostly along x, which is horizontal in the image,
  /// so that the end of its neck is visible.
  static Stalk createRandom(Vector3 topPoint, FloatRgb color, RandomGenerator random) {
    double directionSign = random.nextBoolean() ? 1 : -1;
    double neckAngle = directionSign * Math.toRadians(random.nextDouble(8, 42));
    double shaftAngle = neckAngle - directionSign * Math.toRadians(random.nextDouble(28, 48));
    Vector3 neckDirection =
        new Vector3(Math.sin(neckAngle), random.nextDouble(-0.3, 0.2), Math.cos(neckAngle))
            .normalize();
    double neckLength = random.nextDouble(0.1, 0.19);
    Vector3 bendPoint = topPoint.minus(neckDirection.times(neckLength));
    Vector3 controlOffset = new Vector3(-directionSign * random.nextDouble(0.1) * neckLength, 0, 0);
    Vector3 shaftDirection =
        new Vector3(Math.sin(shaftAngle), random.nextDouble(-0.1, 0.1), Math.cos(shaftAngle));
    return new Stalk(
        sampleBezierCurve(
            topPoint, topPoint.plus(bendPoint).times(0.5).plus(controlOffset), bendPoint, 9),
        createShaftCurve(bendPoint, shaftDirection, 12, random),
        random.nextDouble(0.003, 0.005),
        color);
  }

  /// Creates a curve from `topPoint`, starting opposite to `upDirection`, down to z = 0.
  static List<Vector3> createShaftCurve(
      Vector3 topPoint, Vector3 upDirection, int pointCount, RandomGenerator random) {
    Vector3 controlPoint = topPoint.minus(upDirection.times(0.3 * topPoint.z()));
    Vector3 rootPoint =
        new Vector3(
            controlPoint.x() + random.nextDouble(-0.1, 0.1),
            controlPoint.y() + random.nextDouble(-0.1, 0.1),
            0);
    return sampleBezierCurve(topPoint, controlPoint, rootPoint, pointCount);
  }

  static SurfaceMesh createTubeMesh(
      int objectId,
      List<Vector3> centerline,
      double radius,
      int segmentCount,
      SurfaceFunction<FloatRgb> colorFunction) {
    int lastIndex = centerline.size() - 1;
    List<LocalFrame> ringFrames = new ArrayList<>();
    for (int i = 0; i <= lastIndex; i++) {
      Vector3 tangent =
          centerline.get(Math.max(0, i - 1)).minus(centerline.get(Math.min(lastIndex, i + 1)));
      ringFrames.add(LocalFrame.of(centerline.get(i), tangent));
    }
    SurfaceFunction<Vector3> tube =
        (angle, t) -> ringFrames.get((int) Math.round(t * lastIndex)).getPoint(angle, radius, 0);
    return new SurfaceMesh(
        objectId, Material.STALK, segmentCount, centerline.size(), tube, colorFunction);
  }

  /// Returns the frame at the top end of the stalk, with z along its tangent.
  LocalFrame getTipFrame() {
    return LocalFrame.of(neck.getFirst(), neck.getFirst().minus(neck.get(1)));
  }

  /// @param objectId the object ID of the neck; the other meshes are background
  List<SurfaceMesh> createMeshes(int objectId) {
    LocalFrame jointFrame =
        LocalFrame.of(shaft.getFirst(), neck.get(neck.size() - 2).minus(shaft.get(1)));
    FloatRgb shaftColor = color.lerp(SHAFT_COLOR, 0.55).times(0.88);
    SurfaceFunction<Vector3> joint =
        (angle, t) -> {
          double height = radius * (1.6 * Math.cos(Math.PI * t) - 0.5);
          return jointFrame.getPoint(angle, 1.2 * radius * Math.sin(Math.PI * t), height);
        };
    FloatRgb jointColor = shaftColor.lerp(NODE_COLOR, 0.5);
    return List.of(
        createTubeMesh(objectId, neck, radius, 10, (_, t) -> color.times(1.05 - 0.1 * t)),
        new SurfaceMesh(BACKGROUND_ID, Material.STALK, 8, 5, joint, (_, _) -> jointColor),
        createTubeMesh(
            BACKGROUND_ID, shaft, radius, 8, (_, t) -> shaftColor.lerp(NODE_COLOR, t * t)));
  }

  /// Samples `pointCount` points of a quadratic Bézier curve.
  static List<Vector3> sampleBezierCurve(
      Vector3 startPoint, Vector3 controlPoint, Vector3 endPoint, int pointCount) {
    return IntStream.range(0, pointCount)
        .mapToDouble(i -> i / (pointCount - 1.0))
        .mapToObj(t ->
            startPoint
                .times((1 - t) * (1 - t))
                .plus(controlPoint.times(2 * t * (1 - t)))
                .plus(endPoint.times(t * t)))
        .toList();
  }
}
