package org.lotuspick.se.internal;

import java.util.List;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Attention;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Gates each channel by a two-layer MLP over the channel means (Hu et al., 2018).
@Component
@Part(name = "se", summary = "Squeeze and excitation")
public final class SqueezeExcitation implements Attention {
  private static final OptionSpec<Integer> REDUCTION =
      OptionSpec.integer("reduction", "The ratio of input channels to the gate's hidden channels.")
          .withDefault(16);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(REDUCTION);
  }

  @Override
  public Tensor apply(Tensor x, Scope scope, Options options) {
    int hiddenChannelCount = Math.max(1, x.channels() / options.get(REDUCTION));
    Tensor hiddenFeatures = scope.conv("squeeze", x.meanOverPixels(), hiddenChannelCount).relu();
    return x.times(scope.gate("excite", hiddenFeatures, x.channels()));
  }
}
