package org.lotuspick.localization;

import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.stream.Stream;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.pick.GraspPose;
import org.lotuspick.api.pick.Grip;
import org.lotuspick.api.pick.Reason;
import org.lotuspick.api.pick.Target;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.api.vision.Point;

/// Keeps a fruit's grasp point fixed on its stalk while the camera moves; otherwise the best
/// visible point shifts with leaf occlusion. The point is remeasured in every frame, so plant
/// motion is tracked and no stale position is reported.
final class GraspStabilizer {
  /// The maximum offset from the reference point along the stalk, in fruit diameters.
  private static final double MAX_AXIAL_OFFSET_DIAMETERS = 2;

  /// The same across the stalk. Half of the axial offset is added, since stalks are curved.
  private static final double MAX_LATERAL_OFFSET_DIAMETERS = 0.2;

  /// How long an occluded grasp point is retained, flagged as inferred, before it is replaced.
  private static final Duration OCCLUSION_TIMEOUT = Duration.ofSeconds(2);

  private static final int MAX_FRUIT_COUNT = 10_000;

  /// A position in the base frame, and the time at which the stalk was last measured there.
  private record ReferencePoint(Vector3 position, Instant lastMeasuredTime) {}

  private final SequencedMap<Long, ReferencePoint> referencePoints = new LinkedHashMap<>();

  /// Moves `target` to its reference point. Its grasp pose must be in the base frame.
  Target stabilizeTarget(Target target, Instant time, GraspPoseEstimator poseEstimator) {
    GraspPose pose = target.findMeasuredPose().orElse(null);
    if (pose == null) {
      return target;
    }
    ReferencePoint reference = referencePoints.get(target.id());
    if (reference != null) {
      double axialOffset = reference.position.minus(pose.position()).dot(pose.direction());
      Vector3 axisPoint = pose.position().plus(pose.direction().times(axialOffset));
      if (Math.abs(axialOffset) <= MAX_AXIAL_OFFSET_DIAMETERS * pose.diameter()
          && axisPoint.distanceTo(reference.position)
              <= MAX_LATERAL_OFFSET_DIAMETERS * pose.diameter() + Math.abs(axialOffset) / 2) {
        Mask stalkMask = target.pair().stalkMask();
        Optional<Target> remeasuredTarget =
            Stream.of(axisPoint, reference.position)
                .flatMap(position -> poseEstimator.geometry().projectPoint(position).stream())
                .filter(pixel ->
                    stalkMask.contains((int) Math.floor(pixel.x()), (int) Math.floor(pixel.y())))
                .map(pixel -> translateGrip(target.grip(), pixel))
                .map(grip -> poseEstimator.estimateTarget(target.id(), target.pair(), grip))
                .filter(candidate -> candidate.findMeasuredPose().isPresent())
                .findFirst();
        if (remeasuredTarget.isPresent()) {
          referencePoints.putLast(target.id(), new ReferencePoint(reference.position, time));
          return remeasuredTarget.get();
        }
        Optional<Point> occludedPixel = poseEstimator.geometry().projectPoint(axisPoint);
        if (occludedPixel.isPresent()
            && Duration.between(reference.lastMeasuredTime, time).abs().compareTo(OCCLUSION_TIMEOUT)
                < 0) {
          Pose approach = new Pose(axisPoint, pose.approach().orientation());
          GraspPose inferredPose =
              new GraspPose(
                  axisPoint, pose.keyPosition(), pose.direction(), approach, pose.diameter(), true);
          Grip grip = translateGrip(target.grip(), occludedPixel.get());
          return poseEstimator.validateTarget(
              new Target(target.id(), target.pair(), grip, inferredPose, Reason.OCCLUDED));
        }
      }
    }
    referencePoints.putLast(target.id(), new ReferencePoint(pose.position(), time));
    if (referencePoints.size() > MAX_FRUIT_COUNT) {
      referencePoints.pollFirstEntry();
    }
    return target;
  }

  private static Grip translateGrip(Grip grip, Point newPoint) {
    Point oldPoint = grip.pickingPoint();
    double x = grip.heading().x() + newPoint.x() - oldPoint.x();
    double y = grip.heading().y() + newPoint.y() - oldPoint.y();
    return new Grip(newPoint, grip.keyPoint(), new Point(x, y));
  }
}
