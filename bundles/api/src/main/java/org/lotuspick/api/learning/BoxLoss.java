package org.lotuspick.api.learning;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.part.Configurable;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Role;
import org.osgi.annotation.versioning.ConsumerType;

/// A bounding-box regression loss.
@Role("box-loss")
@ConsumerType
public interface BoxLoss extends Configurable {
  /// One loss per pair: 0 for equal boxes, and about 1 where they stop overlapping. The loss and
  /// its gradient must be finite for equal centers and for zero-size boxes.
  Tensor loss(Boxes predictedBoxes, Boxes targetBoxes, Options options);
}
