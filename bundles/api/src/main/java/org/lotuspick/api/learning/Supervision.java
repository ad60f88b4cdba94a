package org.lotuspick.api.learning;

import org.lotuspick.api.graph.Tensor;
import org.osgi.annotation.versioning.ProviderType;

/// A batch's targets and the recipe's loss functions, for a head's target assignment. Each image is
/// padded to the same number of targets, at least one.
@ProviderType
public interface Supervision {
  /// Each tensor is batch x targets x 1. Padding entries have a valid dummy box inside the image.
  Boxes boxes();

  /// Batch x targets x 1: each target's class index.
  Tensor classes();

  /// Batch x targets x 1: 1 for a target, 0 for padding.
  Tensor present();

  /// Returns a `featureMap` that is valid only in the cells that a target's box overlaps, after the
  /// box is expanded to at least two cells. Other cells hold arbitrary finite values, to which the
  /// loss must give zero weight. Training then computes the layers used only by this map on tiles.
  Tensor restrictToTargets(Tensor featureMap);

  /// The recipe's [BoxLoss].
  Tensor boxLoss(Boxes predictedBoxes, Boxes targetBoxes);

  /// The recipe's [MaskLoss], as batch x targets x matches.
  ///
  /// @param coefficients batch x targets x matches x prototypes, for a fixed number of matches
  Tensor maskLoss(Tensor prototypes, Tensor coefficients);
}
