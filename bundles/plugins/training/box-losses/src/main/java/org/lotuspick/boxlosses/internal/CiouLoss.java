package org.lotuspick.boxlosses.internal;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.BoxLoss;
import org.lotuspick.api.learning.Boxes;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// 1 − IoU + distance²/diagonal² + αv, where v measures the difference in aspect ratio (Zheng et
/// al., 2020).
@Component
@Part(name = "ciou", summary = "IoU, center distance and aspect ratio")
public final class CiouLoss implements BoxLoss {
  @Override
  public Tensor loss(Boxes prediction, Boxes groundTruth, Options options) {
    Tensor iouLoss = prediction.iou(groundTruth).complement();
    Tensor aspectPenalty =
        computeAspectAngle(groundTruth)
            .minus(computeAspectAngle(prediction))
            .squared()
            .times(4 / (Math.PI * Math.PI));
    Tensor alpha = aspectPenalty.over(iouLoss.plus(aspectPenalty).plus(Boxes.EPSILON)).detach();
    return iouLoss.plus(prediction.separation(groundTruth)).plus(alpha.times(aspectPenalty));
  }

  private static Tensor computeAspectAngle(Boxes boxes) {
    return boxes.width().over(boxes.height().plus(Boxes.EPSILON)).atan();
  }
}
