package org.lotuspick.masklosses.internal;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.MaskLoss;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Cross-entropy converges quickly early in training, and Dice loss is independent of mask area.
@Component
@Part(name = "bce-dice", summary = "The sum of bce and dice")
public final class BceDiceLoss implements MaskLoss {
  @Override
  public Tensor loss(Cells cells, Options options) {
    return new BceLoss().loss(cells, options).plus(new DiceLoss().loss(cells, options));
  }
}
