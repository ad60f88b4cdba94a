package org.lotuspick.api.data;

import java.util.random.RandomGenerator;
import org.lotuspick.api.part.Configurable;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Role;
import org.osgi.annotation.versioning.ConsumerType;
import org.osgi.annotation.versioning.ProviderType;

/// A random transform of training samples, applied to both pixels and labels.
@Role("augmentation")
@ConsumerType
public interface Augmentation extends Configurable {
  /// Parses and validates all `options`, without side effects. It is called for every sample.
  Transform configure(Options options);

  /// A configured augmentation.
  @FunctionalInterface
  @ConsumerType
  interface Transform {
    /// Returns a new sample or `sample` itself; it must not modify the input pixels.
    ///
    /// Input and output may have any size, but are always at the network's input scale. An image
    /// starts with its longer side equal to [Context#size], and is center-cropped to a square of
    /// that size after the last transform.
    Sample apply(Sample sample, Context context);
  }

  /// The only state that a transform may depend on, so that a run is reproducible.
  @ProviderType
  interface Context {
    /// The only random number generator that a transform may use.
    RandomGenerator random();

    /// The width and height of the network's square input, in pixels.
    int size();

    /// The fraction of epochs completed, from 0 to 1.
    double progress();

    /// Returns a random training sample, not yet augmented.
    Sample another();

    /// Returns true with the given `probability`.
    default boolean happens(double probability) {
      return random().nextDouble() < probability;
    }

    /// Samples uniformly from `-maxMagnitude` to `maxMagnitude`.
    default double within(double maxMagnitude) {
      return maxMagnitude * (2 * random().nextDouble() - 1);
    }
  }
}
