package org.lotuspick.api.pick;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.part.Configurable;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Role;
import org.lotuspick.api.vision.Instance;
import org.osgi.annotation.versioning.ConsumerType;

/// The first step of a localization strategy: associates fruits with stalks.
@Role("pairing")
@ConsumerType
public interface Pairing extends Configurable {
  /// Parses the part's `options`. It is called for every frame, so it must be fast.
  Step prepare(Options options);

  /// The configured matcher.
  @FunctionalInterface
  @ConsumerType
  interface Step {
    /// Returns the fruit-stalk pairs among one image's instances.
    ///
    /// @param fruits instances with non-empty masks, as are `stalks`
    /// @param depthImage aligned to the color image; null if unavailable
    List<Pair> pair(List<Instance> fruits, List<Instance> stalks, @Nullable DepthImage depthImage);
  }
}
