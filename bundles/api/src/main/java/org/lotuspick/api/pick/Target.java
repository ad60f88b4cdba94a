package org.lotuspick.api.pick;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// A fruit that can be picked.
///
/// @param id the track ID, constant across the frames of a stream; an expired ID is not reused
/// @param placement null if there is no reliable depth, or if validation withheld it
/// @param reason why `placement` is missing or inferred; null if it was measured
public record Target(
    long id, Pair pair, Grip grip, @Nullable GraspPose placement, @Nullable Reason reason) {
  /// Requires exactly one of a measured `placement` and a `reason`.
  public Target {
    if ((reason == null) != (placement != null && !placement.inferred())) {
      throw new IllegalArgumentException(
          "a target requires either a measured grasp pose or a reason");
    }
  }

  /// Creates a target whose reason is `NO_STALK_DEPTH` unless `graspPose` is measured.
  public Target(long id, Pair pair, Grip grip, @Nullable GraspPose graspPose) {
    this(
        id,
        pair,
        grip,
        graspPose,
        graspPose == null || graspPose.inferred() ? Reason.NO_STALK_DEPTH : null);
  }

  /// Returns a copy with `id`.
  public Target withId(long id) {
    return new Target(id, pair, grip, placement, reason);
  }

  /// The fruit's class name.
  public String getClassName() {
    return pair.fruit().className();
  }

  /// The minimum of the fruit's and the stalk's confidence scores.
  public double computeConfidence() {
    return Math.min(pair.fruit().score(), pair.stalk().score());
  }

  /// The grasp pose if measured on the stalk; a receiver without an `inferred` flag gets no other.
  public Optional<GraspPose> findMeasuredPose() {
    return Optional.ofNullable(placement).filter(graspPose -> !graspPose.inferred());
  }
}
