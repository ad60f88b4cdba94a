package org.lotuspick.eca.internal;

import java.util.List;
import java.util.stream.IntStream;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Attention;
import org.lotuspick.api.network.Initializer;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Gates each channel by a 1D convolution over the neighboring channel means (Wang et al., 2020).
@Component
@Part(name = "eca", summary = "Efficient channel attention")
public final class EfficientChannelAttention implements Attention {
  @Override
  public Tensor apply(Tensor x, Scope scope, Options options) {
    int channelCount = x.channels();
    int kernelSize = (int) ((Math.log(channelCount) / Math.log(2) + 1) / 2 + 1e-9) | 1;
    Tensor channelMeans = x.meanOverPixels();
    // An extra zero channel at index channelCount pads both ends.
    Tensor paddedMeans = Tensor.concat(1, channelMeans, channelMeans.slice(1, 0, 1).zeros());
    double[] neighborIndices =
        IntStream.range(0, channelCount * kernelSize)
            .map(i -> i / kernelSize + i % kernelSize - kernelSize / 2)
            .mapToDouble(i -> i < 0 || i >= channelCount ? channelCount : i)
            .toArray();
    Tensor weights =
        scope.parameter(
            "weight", Op.Variable.Kind.WEIGHT, Initializer.constant(0), kernelSize, 1, 1);
    Tensor gateLogits =
        paddedMeans
            .take(1, x.graph().addConstant(List.of(channelCount, kernelSize), neighborIndices))
            .times(weights)
            .sum(2)
            .squeeze(2);
    return x.times(gateLogits.sigmoid().times(2));
  }
}
