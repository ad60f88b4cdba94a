package org.lotuspick.boxlosses.internal;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.BoxLoss;
import org.lotuspick.api.learning.Boxes;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// 1 − IoU + the fraction of the enclosing box outside the union (Rezatofighi et al., 2019).
@Component
@Part(name = "giou", summary = "IoU and the uncovered fraction of the enclosing box")
public final class GiouLoss implements BoxLoss {
  @Override
  public Tensor loss(Boxes prediction, Boxes groundTruth, Options options) {
    Tensor enclosingArea = prediction.enclosing(groundTruth).area();
    return prediction
        .iou(groundTruth)
        .complement()
        .plus(
            enclosingArea
                .minus(prediction.union(groundTruth))
                .over(enclosingArea.plus(Boxes.EPSILON)));
  }
}
