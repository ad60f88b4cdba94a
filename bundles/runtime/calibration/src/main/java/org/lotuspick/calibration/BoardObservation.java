package org.lotuspick.calibration;

import org.lotuspick.api.camera.Pose;

/// The poses for one calibration image.
///
/// @param flangePose the flange in the robot's base frame
/// @param boardPose the board in the camera's optical frame
public record BoardObservation(String imageName, Pose flangePose, Pose boardPose) {}
