package org.lotuspick.api.network;

import java.util.random.RandomGenerator;

/// Generates the initial values of a parameter.
@FunctionalInterface
public interface Initializer {
  /// The value of the element at `index`; it is called in ascending index order.
  double value(int index, RandomGenerator random);

  /// Initializes every element to `value`.
  static Initializer constant(double value) {
    return (_, _) -> value;
  }

  /// Samples uniformly within ±1/√fanIn, where `fanIn` is the number of inputs per output.
  static Initializer uniform(int fanIn) {
    double bound = 1 / Math.sqrt(fanIn);
    return (_, random) -> random.nextDouble(-bound, bound);
  }
}
