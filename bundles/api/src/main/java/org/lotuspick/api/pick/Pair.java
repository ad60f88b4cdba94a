package org.lotuspick.api.pick;

import static java.util.Objects.requireNonNull;

import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;

/// A fruit and its stalk. Both have non-empty masks.
public record Pair(Instance fruit, Instance stalk) {
  /// The fruit's mask, never null.
  public Mask fruitMask() {
    return requireNonNull(fruit.mask());
  }

  /// The stalk's mask, never null.
  public Mask stalkMask() {
    return requireNonNull(stalk.mask());
  }
}
