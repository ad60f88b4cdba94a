package org.lotuspick.api.pick;

import org.jspecify.annotations.Nullable;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Vector3;

/// The 3D grasp pose of a target, in meters.
///
/// @param position the grasp point
/// @param keyPosition the fruit's center; null if the fruit has no valid depth
/// @param direction the unit vector along the stalk at the grasp point, toward the fruit
/// @param approach the gripper pose at the grasp point: z is the approach axis, perpendicular to
///   the stalk and away from the camera; x is the stalk's direction; the jaws close along y
/// @param diameter the fruit's diameter
/// @param inferred whether `position` was not measured on the stalk, because the stalk has no valid
///   depth or is temporarily occluded there. Such a target must be withheld from any receiver that
///   has no `inferred` flag.
public record GraspPose(
    Vector3 position,
    @Nullable Vector3 keyPosition,
    Vector3 direction,
    Pose approach,
    double diameter,
    boolean inferred) {
  /// Transforms this pose to a parent frame, in which the current frame has the pose `framePose`.
  public GraspPose toParentFrame(Pose framePose) {
    return new GraspPose(
        framePose.apply(position),
        keyPosition == null ? null : framePose.apply(keyPosition),
        framePose.orientation().apply(direction),
        framePose.times(approach),
        diameter,
        inferred);
  }
}
