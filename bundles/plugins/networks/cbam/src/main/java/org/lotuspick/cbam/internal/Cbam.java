package org.lotuspick.cbam.internal;

import java.util.List;
import java.util.function.UnaryOperator;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Attention;
import org.lotuspick.api.network.Conv;
import org.lotuspick.api.network.Initializer;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Channel attention followed by spatial attention (Woo et al., 2018).
@Component
@Part(name = "cbam", summary = "Channel gate, then spatial gate")
public final class Cbam implements Attention {
  private static final OptionSpec<Integer> REDUCTION =
      OptionSpec.integer("reduction", "The ratio of input channels to the gate's hidden channels.")
          .withDefault(16);
  private static final OptionSpec<Boolean> IDENTITY_INIT =
      OptionSpec.flag("identity", "Initialize as the identity; false gives the paper's form.")
          .withDefault(true);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(REDUCTION, IDENTITY_INIT);
  }

  @Override
  public Tensor apply(Tensor x, Scope scope, Options options) {
    int hiddenChannelCount = Math.max(1, x.channels() / options.get(REDUCTION));
    boolean identityInit = options.get(IDENTITY_INIT);
    UnaryOperator<Conv> gateInitializer =
        conv -> identityInit ? conv.withWeights(Initializer.constant(0)) : conv;
    double gateScale = identityInit ? 2 : 1;

    Tensor hiddenFeatures =
        scope
            .conv("squeeze", x.meanOverPixels(), hiddenChannelCount)
            .relu()
            .plus(scope.conv("squeeze", x.maxOverPixels(), hiddenChannelCount).relu());
    Tensor channelLogits =
        scope.conv("excite", hiddenFeatures, gateInitializer.apply(Conv.of(x.channels(), 1)));
    Tensor gatedFeatures = x.times(channelLogits.sigmoid().times(gateScale));
    Tensor spatialLogits =
        scope.conv(
            "spatial",
            Tensor.concat(1, gatedFeatures.mean(1), gatedFeatures.max(1)),
            gateInitializer.apply(Conv.of(1, 7)));
    return gatedFeatures.times(spatialLogits.sigmoid().times(gateScale));
  }
}
