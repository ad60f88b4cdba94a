package org.lotuspick.ca.internal;

import java.util.List;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Attention;
import org.lotuspick.api.network.Conv;
import org.lotuspick.api.network.Initializer;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Gates each channel by row and by column, from its means along the other axis (Hou et al., 2021).
@Component
@Part(name = "ca", summary = "Coordinate attention")
public final class CoordinateAttention implements Attention {
  private static final OptionSpec<Integer> REDUCTION =
      OptionSpec.integer("reduction", "The ratio of input channels to the gate's hidden channels.")
          .withDefault(32);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(REDUCTION);
  }

  @Override
  public Tensor apply(Tensor x, Scope scope, Options options) {
    Initializer zeroInitializer = Initializer.constant(0);
    int hiddenChannelCount = Math.max(8, x.channels() / options.get(REDUCTION));
    Tensor axisMeans = Tensor.concat(2, x.mean(3), x.mean(2).transposed());
    Tensor hiddenFeatures =
        scope
            .convNorm(
                "squeeze", axisMeans, Conv.of(hiddenChannelCount, 1).withBias(zeroInitializer))
            .hardSwish();
    Conv gateConv = Conv.of(x.channels(), 1).withWeights(zeroInitializer).withBias(zeroInitializer);
    Tensor rowLogits = scope.conv("rows", hiddenFeatures.take(2, x.range(2)), gateConv);
    Tensor columnLogits =
        scope.conv("columns", hiddenFeatures.take(2, x.range(3).plus(x.size(2))), gateConv);
    return x.times(rowLogits.sigmoid().times(2))
        .times(columnLogits.sigmoid().times(2).transposed());
  }
}
