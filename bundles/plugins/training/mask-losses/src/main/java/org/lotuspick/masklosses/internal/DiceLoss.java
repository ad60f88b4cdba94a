package org.lotuspick.masklosses.internal;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.MaskLoss;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// 1 − Dice coefficient, so a thin stalk has as much weight as the background in its box (Milletari
/// et al., 2016).
@Component
@Part(name = "dice", summary = "One minus the Dice coefficient")
public final class DiceLoss implements MaskLoss {
  /// As a fraction of the box area; it keeps the quotient finite for an empty mask.
  private static final double SMOOTHING = 1e-3;

  @Override
  public Tensor loss(Cells cells, Options options) {
    Tensor probabilities = cells.logits().sigmoid();
    Tensor intersection = cells.meanOverBox(probabilities.times(cells.truth()));
    // With squares, the loss is minimal where the probabilities equal a soft ground truth.
    Tensor sumOfSquares = cells.meanOverBox(probabilities.squared().plus(cells.truth().squared()));
    return sumOfSquares.minus(intersection.times(2)).over(sumOfSquares.plus(SMOOTHING));
  }
}
