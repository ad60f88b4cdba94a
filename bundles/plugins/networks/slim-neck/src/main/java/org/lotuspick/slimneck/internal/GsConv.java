package org.lotuspick.slimneck.internal;

import java.util.function.UnaryOperator;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Block;
import org.lotuspick.api.network.Conv;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Half of the channels come from a dense convolution, and half from a depthwise one on its output.
@Component
@Part(name = "gsconv", summary = "Dense and depthwise halves, shuffled together")
public final class GsConv implements Block {
  @Override
  public Tensor apply(Tensor x, Scope scope, Spec spec) {
    return applyGsConv(x, scope, spec, Tensor::silu);
  }

  static Tensor applyGsConv(Tensor x, Scope scope, Spec spec, UnaryOperator<Tensor> activation) {
    int branchChannelCount = spec.width() / 2;
    Tensor denseOutput =
        activation.apply(
            scope.convNorm(
                "dense", x, Conv.of(branchChannelCount, spec.kernel()).withStride(spec.stride())));
    Tensor depthwiseOutput =
        activation.apply(
            scope.convNorm(
                "depthwise",
                denseOutput,
                Conv.of(branchChannelCount, 5).withGroups(branchChannelCount)));
    return Tensor.concat(1, denseOutput, depthwiseOutput).shuffleChannels(2);
  }
}
