package org.lotuspick.examples;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.MaskLoss;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Use it with `--set loss.mask=NAME`.
@Component
@Part(name = "example", summary = "The squared error of each cell")
public final class MaskLossExample implements MaskLoss {
  @Override
  public Tensor loss(Cells cells, Options options) {
    return cells.meanOverBox(cells.logits().sigmoid().minus(cells.truth()).squared());
  }
}
