package org.lotuspick.api.network;

import org.lotuspick.api.graph.Tensor;

/// A feature map of the pyramid. Level n, called Pn, has a stride of 2ⁿ pixels.
public record Level(int number, Tensor features) {
  /// The grid cell size, in input pixels.
  public int stride() {
    return 1 << number;
  }

  /// The level's name in parameter names, such as `p3`.
  public String name() {
    return "p" + number;
  }
}
