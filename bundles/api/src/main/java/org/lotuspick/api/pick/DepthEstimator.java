package org.lotuspick.api.pick;

import java.util.Optional;
import java.util.OptionalDouble;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.part.Configurable;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Role;
import org.osgi.annotation.versioning.ConsumerType;

/// The third step of a localization strategy: estimates the depth of a [Grip].
@Role("depth")
@ConsumerType
public interface DepthEstimator extends Configurable {
  /// Parses the part's `options`. It is called for every frame, so it must be fast.
  Step prepare(Options options);

  /// The configured estimator.
  @FunctionalInterface
  @ConsumerType
  interface Step {
    /// Returns the depths of `grip`; empty if there is no reliable depth.
    ///
    /// @param depthImage aligned to the color image
    Optional<Depths> estimate(Pair pair, Grip grip, DepthImage depthImage);
  }

  /// The z coordinate, in meters, of each point of a [Grip].
  ///
  /// @param keyPoint of the fruit's surface, or empty. A target's `keyPosition` is the fruit's
  ///   center instead, unless that cannot be measured
  /// @param inferred whether the stalk had no valid depth, so that the fruit's depth was used
  record Depths(double pickingPoint, OptionalDouble keyPoint, double heading, boolean inferred) {}
}
