package org.lotuspick.api.pick;

import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Vector3;

/// A fruit's center and radius, in meters.
public record Sphere(Vector3 center, double radius) {
  /// Transforms this sphere to a parent frame, in which the current frame has the pose `framePose`.
  public Sphere toParentFrame(Pose framePose) {
    return new Sphere(framePose.apply(center), radius);
  }
}
