package org.lotuspick.api.learning;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.part.Configurable;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Role;
import org.osgi.annotation.versioning.ConsumerType;
import org.osgi.annotation.versioning.ProviderType;

/// A segmentation loss between predicted and ground-truth masks.
@Role("mask-loss")
@ConsumerType
public interface MaskLoss extends Configurable {
  /// One loss per match of each target, computed from results of [Cells#meanOverBox].
  Tensor loss(Cells cells, Options options);

  /// The prototype grid cells inside the target boxes, the only ones at which a mask is evaluated.
  @ProviderType
  interface Cells {
    /// The predicted logit of each match for each cell.
    Tensor logits();

    /// The ground-truth coverage of each cell, from 0 to 1. It broadcasts against the logits.
    Tensor truth();

    /// Averages `cellValues` over each target's box.
    Tensor meanOverBox(Tensor cellValues);
  }
}
