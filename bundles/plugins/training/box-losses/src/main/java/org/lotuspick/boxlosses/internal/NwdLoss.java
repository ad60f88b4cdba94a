package org.lotuspick.boxlosses.internal;

import java.util.List;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.BoxLoss;
import org.lotuspick.api.learning.Boxes;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// 1 − exp(−W/C), with W the Wasserstein distance between the boxes as Gaussians. A one-pixel error
/// gives the same loss for tiny and large boxes (Wang et al., 2021).
@Component
@Part(name = "nwd", summary = "Normalized Wasserstein distance, for tiny objects")
public final class NwdLoss implements BoxLoss {
  private static final OptionSpec<Double> NORMALIZER =
      OptionSpec.number(
              "pixels",
              0.1,
              10_000,
              "The constant that normalizes the Wasserstein distance: a typical object size.")
          .withUnit("pixels")
          .withDefault(12.8);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(NORMALIZER);
  }

  @Override
  public Tensor loss(Boxes prediction, Boxes groundTruth, Options options) {
    Tensor squaredSizeError =
        prediction
            .width()
            .minus(groundTruth.width())
            .squared()
            .plus(prediction.height().minus(groundTruth.height()).squared());
    Tensor distance =
        prediction
            .squaredDistance(groundTruth)
            .plus(squaredSizeError.times(0.25))
            .plus(Boxes.EPSILON)
            .sqrt();
    return distance.over(-options.get(NORMALIZER)).exp().complement();
  }
}
