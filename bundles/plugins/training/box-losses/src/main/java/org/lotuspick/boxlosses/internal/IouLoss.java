package org.lotuspick.boxlosses.internal;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.BoxLoss;
import org.lotuspick.api.learning.Boxes;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// 1 − IoU. Its gradient is zero for disjoint boxes.
@Component
@Part(name = "iou", summary = "IoU only")
public final class IouLoss implements BoxLoss {
  @Override
  public Tensor loss(Boxes prediction, Boxes groundTruth, Options options) {
    return prediction.iou(groundTruth).complement();
  }
}
