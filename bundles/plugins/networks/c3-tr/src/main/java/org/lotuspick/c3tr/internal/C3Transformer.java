package org.lotuspick.c3tr.internal;

import java.util.function.Function;
import org.lotuspick.api.graph.Dim;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Block;
import org.lotuspick.api.network.Conv;
import org.lotuspick.api.network.Initializer;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// C3 with transformer layers, without normalization or activation, instead of bottlenecks.
@Component
@Part(name = "c3-tr", summary = "C3 with self-attention over all pixels")
public final class C3Transformer implements Block {
  private static final int HEAD_COUNT = 4;

  @Override
  public Tensor apply(Tensor x, Scope scope, Spec spec) {
    int hiddenChannelCount = spec.width() / 2;
    Tensor tokens = scope.cbs("enter", x, hiddenChannelCount, 1);
    tokens = tokens.plus(applyLinear(scope, "position", tokens));
    for (int i = 0; i < spec.depth(); i++) {
      Scope layerScope = scope.child("layer" + i);
      tokens = tokens.plus(applySelfAttention(layerScope, tokens));
      tokens =
          tokens.plus(
              layerScope.conv(
                  "second",
                  layerScope.conv("first", tokens, hiddenChannelCount),
                  hiddenChannelCount));
    }
    return scope.cbs(
        "leave",
        Tensor.concat(1, tokens, scope.cbs("bypass", x, hiddenChannelCount, 1)),
        spec.width(),
        1);
  }

  private static Tensor applySelfAttention(Scope scope, Tensor tokens) {
    int headSize = tokens.channels() / HEAD_COUNT;
    // Each projection is batch x heads x headSize x pixels.
    Function<String, Tensor> headProjection =
        name ->
            applyLinear(scope, name + "-heads", scope.conv(name, tokens, tokens.channels()))
                .flatten(2, 3)
                .unflatten(1, Dim.of(HEAD_COUNT), Dim.of(headSize));
    Tensor attentionWeights =
        headProjection
            .apply("query")
            .times(1 / Math.sqrt(headSize))
            .transposed()
            .matMul(headProjection.apply("key"))
            .softmax(-1);
    return applyLinear(
        scope,
        "output",
        headProjection.apply("value").matMul(attentionWeights.transposed()).reshapeLike(tokens));
  }

  private static Tensor applyLinear(Scope scope, String name, Tensor tokens) {
    return scope.conv(
        name, tokens, Conv.of(tokens.channels(), 1).withBias(Initializer.constant(0)));
  }
}
