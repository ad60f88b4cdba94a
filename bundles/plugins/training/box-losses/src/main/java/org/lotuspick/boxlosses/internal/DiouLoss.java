package org.lotuspick.boxlosses.internal;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.BoxLoss;
import org.lotuspick.api.learning.Boxes;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// 1 − IoU + distance²/diagonal² (Zheng et al., 2020).
@Component
@Part(name = "diou", summary = "IoU and center distance")
public final class DiouLoss implements BoxLoss {
  @Override
  public Tensor loss(Boxes prediction, Boxes groundTruth, Options options) {
    return prediction.iou(groundTruth).complement().plus(prediction.separation(groundTruth));
  }
}
