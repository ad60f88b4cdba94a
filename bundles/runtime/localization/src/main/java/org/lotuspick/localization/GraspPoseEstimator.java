package org.lotuspick.localization;

import java.util.DoubleSummaryStatistics;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Rotation;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.pick.DepthEstimator;
import org.lotuspick.api.pick.GraspPose;
import org.lotuspick.api.pick.Grip;
import org.lotuspick.api.pick.Pair;
import org.lotuspick.api.pick.Reason;
import org.lotuspick.api.pick.Target;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.api.vision.Point;

/// Deprojects the 2D grasp points of one frame to 3D grasp poses.
///
/// @param validator null to skip validation of the estimated positions
record GraspPoseEstimator(
    DepthEstimator.Step depthEstimator,
    FrameGeometry geometry,
    @Nullable TargetValidator validator) {
  /// Returns a target with a valid grasp pose in the output frame, or with the rejection reason.
  Target estimateTarget(long id, Pair pair, Grip grip) {
    DepthEstimator.Depths depths =
        depthEstimator
            .estimate(pair, grip, geometry.getDepth())
            .filter(estimate -> Double.isFinite(estimate.pickingPoint() + estimate.heading()))
            .orElse(null);
    if (depths == null) {
      boolean hasFruitDepth = geometry.getFruitGeometry(pair.fruit()).isPresent();
      return new Target(
          id, pair, grip, null, hasFruitDepth ? Reason.NO_STALK_DEPTH : Reason.NO_FRUIT_DEPTH);
    }
    GraspPose graspPose =
        computeGraspPose(pair, grip, depths).toParentFrame(geometry.getCameraPose());
    return validateTarget(new Target(id, pair, grip, graspPose));
  }

  /// Returns `target`, or a copy without its grasp pose if that is invalid.
  Target validateTarget(Target target) {
    if (validator == null || target.placement() == null) {
      return target;
    }
    GraspPose poseInCamera = target.placement().toParentFrame(geometry.getCameraPose().inverse());
    return validator
        .findViolation(target.pair(), target.grip().pickingPoint(), poseInCamera)
        .map(reason -> new Target(target.id(), target.pair(), target.grip(), null, reason))
        .orElse(target);
  }

  private GraspPose computeGraspPose(Pair pair, Grip grip, DepthEstimator.Depths depths) {
    Intrinsics intrinsics = geometry.getDepth().intrinsics();
    Vector3 position = intrinsics.deproject(grip.pickingPoint(), depths.pickingPoint());
    Vector3 viewDirection = position.normalize();
    Vector3 stalkDirection = intrinsics.deproject(grip.heading(), depths.heading()).minus(position);
    if (stalkDirection.cross(viewDirection).norm() < 1e-6) {
      // The stalk is parallel to the view ray. Default to the image's up direction.
      stalkDirection = viewDirection.cross(new Vector3(-1, 0, 0));
    }
    Vector3 xAxis = stalkDirection.normalize();
    Vector3 yAxis = viewDirection.cross(xAxis).normalize();
    Vector3 center =
        geometry.getFruitGeometry(pair.fruit()).map(fruit -> fruit.sphere().center()).orElse(null);
    if (center == null && depths.keyPoint().isPresent()) {
      center = intrinsics.deproject(grip.keyPoint(), depths.keyPoint().getAsDouble());
    }
    Pose approach = new Pose(position, Rotation.fromAxes(xAxis, yAxis, xAxis.cross(yAxis)));
    double fruitDepth = (center == null ? position : center).z();
    double diameter = computeWidthAlong(yAxis, pair.fruitMask(), intrinsics, fruitDepth);
    return new GraspPose(position, center, xAxis, approach, diameter, depths.inferred());
  }

  /// The extent in meters along `direction` of `mask`, deprojected at a constant `depth`.
  private static double computeWidthAlong(
      Vector3 direction, Mask mask, Intrinsics intrinsics, double depth) {
    var extent = new DoubleSummaryStatistics();
    mask.forEachRun((y, x1, x2) -> {
      extent.accept(intrinsics.deproject(new Point(x1, y + 0.5), depth).dot(direction));
      extent.accept(intrinsics.deproject(new Point(x2, y + 0.5), depth).dot(direction));
    });
    return extent.getMax() - extent.getMin();
  }
}
