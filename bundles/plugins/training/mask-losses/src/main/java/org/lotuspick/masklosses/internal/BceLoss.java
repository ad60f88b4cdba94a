package org.lotuspick.masklosses.internal;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.MaskLoss;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Binary cross-entropy, the mask loss of the reference papers.
@Component
@Part(name = "bce", summary = "Binary cross-entropy of each cell")
public final class BceLoss implements MaskLoss {
  @Override
  public Tensor loss(Cells cells, Options options) {
    return cells.meanOverBox(cells.logits().crossEntropy(cells.truth()));
  }
}
