package org.lotuspick.dnnl;

import java.util.List;

/// The operation of a primitive. Two-element lists hold the values for height and width.
public sealed interface Operation {
  /// Converts layout and data type.
  record Reorder() implements Operation {}

  /// Weights are out x in x height x width, with a leading group axis if there are several groups.
  record Convolution(List<Integer> strides, List<Integer> padding, boolean transposed)
      implements Operation {}

  /// Multiplies the source by the weights.
  record MatMul() implements Operation {}

  record Binary(PostOp.Binary fn) implements Operation {}

  /// The maximum or the mean of each window.
  record Pooling(boolean isMax, List<Integer> kernelSize, int stride, int padding)
      implements Operation {}

  /// The maximum or the mean over the axes that have size 1 in the destination.
  record Reduction(boolean isMax) implements Operation {}

  record Softmax(int axis, boolean isLog) implements Operation {}
}
