package org.lotuspick.c3k2.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Scope;

/// The structure and the convolutional units of the C3k2 blocks.
final class CrossStageUnits {
  private static final int C3K_BOTTLENECK_COUNT = 2;

  private CrossStageUnits() {}

  /// Chains `unitCount` units on half of a projection of `x`, and concatenates all their outputs.
  static Tensor applyChain(
      Tensor x,
      Scope scope,
      int channelCount,
      int unitCount,
      BiFunction<Tensor, Scope, Tensor> unit) {
    // A stage that doubles its channels computes at its input's width.
    int hiddenChannelCount = Math.min(x.channels(), channelCount) / 2;
    Tensor projection = scope.cbs("split", x, 2 * hiddenChannelCount, 1);
    List<Tensor> outputs = new ArrayList<>(List.of(projection));
    Tensor mainBranch = projection.slice(1, hiddenChannelCount, 2 * hiddenChannelCount);
    for (int i = 0; i < unitCount; i++) {
      mainBranch = unit.apply(mainBranch, scope.child("chain" + i));
      outputs.add(mainBranch);
    }
    return scope.cbs("gather", Tensor.concat(1, outputs), channelCount, 1);
  }

  /// Two 3x3 convolutions through `hiddenChannelCount` channels.
  static Tensor applyBottleneck(
      Tensor x, Scope scope, int hiddenChannelCount, boolean hasShortcut) {
    Tensor residual =
        scope.cbs("second", scope.cbs("first", x, hiddenChannelCount, 3), x.channels(), 3);
    return hasShortcut ? x.plus(residual) : residual;
  }

  /// C3 with 3x3 kernels throughout its bottlenecks.
  static Tensor applyC3k(Tensor x, Scope scope, boolean hasShortcut) {
    int hiddenChannelCount = x.channels() / 2;
    Tensor mainBranch = scope.cbs("enter", x, hiddenChannelCount, 1);
    for (int i = 0; i < C3K_BOTTLENECK_COUNT; i++) {
      mainBranch =
          applyBottleneck(mainBranch, scope.child("unit" + i), hiddenChannelCount, hasShortcut);
    }
    Tensor bypassBranch = scope.cbs("bypass", x, hiddenChannelCount, 1);
    return scope.cbs("leave", Tensor.concat(1, mainBranch, bypassBranch), x.channels(), 1);
  }
}
