package org.lotuspick.api.network;

import org.jspecify.annotations.Nullable;

/// The hyperparameters of a convolution, for [Scope#conv(String, Tensor, Conv)].
///
/// @param weights the weight initializer; null for [Initializer#uniform]
/// @param bias the bias initializer; null for no bias
public record Conv(
    int width,
    int kernel,
    int stride,
    int groups,
    @Nullable Initializer weights,
    @Nullable Initializer bias) {
  /// An ungrouped convolution with `width` output channels, stride 1 and no bias.
  public static Conv of(int width, int kernel) {
    return new Conv(width, kernel, 1, 1, null, null);
  }

  /// Returns a copy with `newStride`, which divides the output's height and width.
  public Conv withStride(int newStride) {
    return new Conv(width, kernel, newStride, groups, weights, bias);
  }

  /// Returns a copy with `groupCount` groups; one group per channel makes it depthwise.
  public Conv withGroups(int groupCount) {
    return new Conv(width, kernel, stride, groupCount, weights, bias);
  }

  /// Returns a copy with `weightInitializer`.
  public Conv withWeights(Initializer weightInitializer) {
    return new Conv(width, kernel, stride, groups, weightInitializer, bias);
  }

  /// Returns a copy with a bias initialized by `biasInitializer`.
  public Conv withBias(Initializer biasInitializer) {
    return new Conv(width, kernel, stride, groups, weights, biasInitializer);
  }
}
