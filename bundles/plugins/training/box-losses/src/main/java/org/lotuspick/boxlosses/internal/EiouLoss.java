package org.lotuspick.boxlosses.internal;

import java.util.function.Function;
import java.util.stream.Stream;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.BoxLoss;
import org.lotuspick.api.learning.Boxes;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// DIoU, plus squared width and height errors normalized by the enclosing box (Zhang et al., 2022).
@Component
@Part(name = "eiou", summary = "IoU, center distance, width and height")
public final class EiouLoss implements BoxLoss {
  @Override
  public Tensor loss(Boxes prediction, Boxes groundTruth, Options options) {
    Boxes enclosingBoxes = prediction.enclosing(groundTruth);
    return Stream.<Function<Boxes, Tensor>>of(Boxes::width, Boxes::height)
        .map(dimension ->
            dimension
                .apply(prediction)
                .minus(dimension.apply(groundTruth))
                .squared()
                .over(dimension.apply(enclosingBoxes).squared().plus(Boxes.EPSILON)))
        .reduce(new DiouLoss().loss(prediction, groundTruth, options), Tensor::plus);
  }
}
