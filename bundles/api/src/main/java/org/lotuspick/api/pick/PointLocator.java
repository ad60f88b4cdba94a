package org.lotuspick.api.pick;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.part.Configurable;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Role;
import org.osgi.annotation.versioning.ConsumerType;

/// The second step of a localization strategy: locates the grasp point on a stalk in the image.
@Role("locator")
@ConsumerType
public interface PointLocator extends Configurable {
  /// In meters from the fruit's edge.
  double DEFAULT_GRASP_DISTANCE = 0.03;

  /// Parses the part's `options`. It is called for every frame, so it must be fast.
  Step prepare(Options options);

  /// The configured locator.
  @FunctionalInterface
  @ConsumerType
  interface Step {
    /// Returns the grasp of `pair`; empty if it has no valid grasp point.
    ///
    /// @param depthImage aligned to the color image; null if unavailable
    Optional<Grip> locate(Pair pair, @Nullable DepthImage depthImage);

    /// The nominal grasp distance from the fruit's edge, in meters. Validation withholds positions
    /// that are much farther from their fruit.
    default double getGraspDistance() {
      return DEFAULT_GRASP_DISTANCE;
    }
  }
}
