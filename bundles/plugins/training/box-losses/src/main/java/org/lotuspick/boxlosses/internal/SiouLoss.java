package org.lotuspick.boxlosses.internal;

import java.util.List;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.BoxLoss;
import org.lotuspick.api.learning.Boxes;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// 1 − IoU + (Δ + Ω)/2, the distance and shape costs (Gevorgyan, 2022). MLP-YOLOv5 uses it.
@Component
@Part(name = "siou", summary = "IoU, angle, distance and shape")
public final class SiouLoss implements BoxLoss {
  private static final OptionSpec<Double> THETA =
      OptionSpec.number("theta", 1, 10, "The exponent of the shape cost.").withDefault(4.0);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(THETA);
  }

  @Override
  public Tensor loss(Boxes prediction, Boxes groundTruth, Options options) {
    double theta = options.get(THETA);
    Boxes enclosingBoxes = prediction.enclosing(groundTruth);
    Tensor dx = prediction.x().minus(groundTruth.x());
    Tensor dy = prediction.y().minus(groundTruth.y());
    // 2|dx||dy|/σ² equals the paper's cos(2(asin(|dy|/σ) − π/4)), but stays finite at σ = 0.
    Tensor gamma =
        dx.times(dy)
            .abs()
            .times(-2)
            .over(prediction.squaredDistance(groundTruth).plus(Boxes.EPSILON))
            .plus(2);
    Tensor distanceCost =
        computeDistanceCost(dx, enclosingBoxes.width(), gamma)
            .plus(computeDistanceCost(dy, enclosingBoxes.height(), gamma));
    Tensor shapeCost =
        computeShapeCost(prediction.width(), groundTruth.width())
            .power(theta)
            .plus(computeShapeCost(prediction.height(), groundTruth.height()).power(theta));
    return prediction.iou(groundTruth).complement().plus(distanceCost.plus(shapeCost).times(0.5));
  }

  private static Tensor computeDistanceCost(
      Tensor centerOffset, Tensor enclosingSize, Tensor gamma) {
    return applySaturation(
        centerOffset.over(enclosingSize.plus(Boxes.EPSILON)).squared().times(gamma));
  }

  private static Tensor computeShapeCost(Tensor a, Tensor b) {
    return applySaturation(a.minus(b).abs().over(a.atLeast(b).plus(Boxes.EPSILON)));
  }

  private static Tensor applySaturation(Tensor x) {
    return x.negated().exp().complement();
  }
}
