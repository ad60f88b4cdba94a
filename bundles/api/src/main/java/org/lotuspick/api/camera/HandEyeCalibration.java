package org.lotuspick.api.camera;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// The pose of the color camera relative to a robot: the result of hand-eye calibration.
///
/// @param cameraPose the optical frame's pose in the flange frame, or in the base frame if `FIXED`
/// @param baseFrame the name of the reference frame of the calibration's flange poses, such as
///   `base`; null if unspecified
public record HandEyeCalibration(CameraMount mount, Pose cameraPose, @Nullable String baseFrame) {
  /// `ARM` is eye-in-hand and `FIXED` is eye-to-hand. The names are stored in calibration files.
  public enum CameraMount {
    ARM,
    FIXED
  }

  /// Creates a calibration with an unnamed base frame.
  public HandEyeCalibration(CameraMount mount, Pose cameraPose) {
    this(mount, cameraPose, null);
  }

  /// The camera's pose in the base frame; empty if `mount` is `ARM` and `armPose` is null.
  public Optional<Pose> computeCameraInBase(@Nullable Pose armPose) {
    return switch (mount) {
      case FIXED -> Optional.of(cameraPose);
      case ARM -> Optional.ofNullable(armPose).map(flangePose -> flangePose.times(cameraPose));
    };
  }
}
