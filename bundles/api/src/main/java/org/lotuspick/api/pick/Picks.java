package org.lotuspick.api.pick;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.vision.Instance;

/// The picking targets of one frame.
///
/// @param source the frame's name
/// @param time the capture timestamp; null if unknown
/// @param space the reference frame of all grasp poses
/// @param baseFrame the name of the base frame, if `space` is `BASE` and the name is known
/// @param unpaired the fruits and stalks that belong to no target
/// @param spheres the center and radius of each fruit, paired or not, that has valid depth
/// @param unpairedReasons why each fruit in `unpaired` is not a target
public record Picks(
    String source,
    int width,
    int height,
    @Nullable Instant time,
    Space space,
    @Nullable String baseFrame,
    List<Target> targets,
    List<Instance> unpaired,
    Map<Instance, Sphere> spheres,
    Map<Instance, Reason> unpairedReasons) {
  /// Creates a result without a base frame name, spheres or reasons.
  public Picks(
      String source,
      int width,
      int height,
      @Nullable Instant time,
      Space space,
      List<Target> targets,
      List<Instance> unpaired) {
    this(source, width, height, time, space, null, targets, unpaired, Map.of(), Map.of());
  }

  /// Returns a copy without inferred grasp poses, for a receiver that has no `inferred` flag.
  public Picks withoutInferredPlacements() {
    List<Target> measuredTargets =
        targets.stream()
            .map(target ->
                new Target(
                    target.id(),
                    target.pair(),
                    target.grip(),
                    target.findMeasuredPose().orElse(null),
                    target.reason()))
            .toList();
    return new Picks(
        source,
        width,
        height,
        time,
        space,
        baseFrame,
        measuredTargets,
        unpaired,
        spheres,
        unpairedReasons);
  }

  /// A reference frame.
  public enum Space {
    /// The color camera's optical frame.
    CAMERA,
    /// The robot's base frame.
    BASE
  }
}
