package org.lotuspick.c3k2.internal;

import org.lotuspick.api.graph.Dim;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Conv;
import org.lotuspick.api.network.Scope;

/// Position-sensitive attention: self-attention over all pixels, then a feed-forward network.
final class PsaLayer {
  private static final int CHANNELS_PER_HEAD = 64;

  private PsaLayer() {}

  static Tensor apply(Tensor x, Scope scope) {
    Tensor attendedFeatures = x.plus(applySelfAttention(x, scope));
    Tensor hiddenFeatures = scope.cbs("expand", attendedFeatures, 2 * x.channels(), 1);
    return attendedFeatures.plus(
        scope.convNorm("reduce", hiddenFeatures, Conv.of(x.channels(), 1)));
  }

  private static Tensor applySelfAttention(Tensor x, Scope scope) {
    int headCount = Math.max(1, x.channels() / CHANNELS_PER_HEAD);
    int valueSize = x.channels() / headCount;
    int keySize = valueSize / 2;
    int headSize = 2 * keySize + valueSize;
    // Batch x heads x pixels x (query, key, value), which channels-last engines read as a view.
    Tensor heads =
        scope
            .convNorm("qkv", x, Conv.of(headCount * headSize, 1))
            .permute(0, 2, 3, 1)
            .flatten(1, 2)
            .unflatten(2, Dim.of(headCount), Dim.of(headSize))
            .permute(0, 2, 1, 3);
    Tensor queries = heads.slice(3, 0, keySize).times(1 / Math.sqrt(keySize));
    Tensor keys = heads.slice(3, keySize, 2 * keySize);
    Tensor values = heads.slice(3, 2 * keySize, headSize);
    Tensor attentionOutput = queries.matMul(keys.transposed()).softmax(-1).matMul(values);
    Tensor positionalEncoding =
        scope.convNorm(
            "position", toFeatureMap(values, x), Conv.of(x.channels(), 3).withGroups(x.channels()));
    return scope.convNorm(
        "output",
        toFeatureMap(attentionOutput, x).plus(positionalEncoding),
        Conv.of(x.channels(), 1));
  }

  /// Merges batch x heads x pixels x channels into the shape of `x`.
  private static Tensor toFeatureMap(Tensor heads, Tensor x) {
    return heads
        .permute(0, 2, 1, 3)
        .reshape(x.dim(0), x.dim(2), x.dim(3), Dim.of(x.channels()))
        .permute(0, 3, 1, 2);
  }
}
