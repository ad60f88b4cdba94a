package org.lotuspick.simam.internal;

import java.util.List;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Attention;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Weights each pixel by its deviation from the channel mean (Yang et al., 2021).
@Component
@Part(name = "simam", summary = "Parameter-free attention from each pixel's deviation")
public final class SimAm implements Attention {
  private static final OptionSpec<Double> LAMBDA =
      OptionSpec.number("lambda", 1e-12, 1, "The regularizer that is added to the variance.")
          .withDefault(1e-4);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(LAMBDA);
  }

  @Override
  public Tensor apply(Tensor x, Scope scope, Options options) {
    Tensor squaredDeviation = x.minus(x.meanOverPixels()).squared();
    Tensor variance =
        squaredDeviation.sum(2, 3).over(x.size(2).times(x.size(3)).minus(1).atLeast(1));
    return x.times(
        squaredDeviation.over(variance.plus(options.get(LAMBDA)).times(4)).plus(0.5).sigmoid());
  }
}
