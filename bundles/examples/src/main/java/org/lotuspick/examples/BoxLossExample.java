package org.lotuspick.examples;

import java.util.List;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.BoxLoss;
import org.lotuspick.api.learning.Boxes;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Use it with `--set loss.box=NAME`; its option is then `loss.box.weight`.
@Component
@Part(name = "example", summary = "IoU loss plus a weighted center distance")
public final class BoxLossExample implements BoxLoss {
  private static final OptionSpec<Double> DISTANCE_WEIGHT =
      OptionSpec.number("weight", "The weight of the center distance.").withDefault(2.0);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(DISTANCE_WEIGHT);
  }

  @Override
  public Tensor loss(Boxes predictedBoxes, Boxes targetBoxes, Options options) {
    return predictedBoxes
        .iou(targetBoxes)
        .complement()
        .plus(predictedBoxes.separation(targetBoxes).times(options.get(DISTANCE_WEIGHT)));
  }
}
