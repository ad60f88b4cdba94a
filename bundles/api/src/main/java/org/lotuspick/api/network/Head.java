package org.lotuspick.api.network;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.Boxes;
import org.lotuspick.api.learning.Supervision;
import org.lotuspick.api.part.Configurable;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Role;
import org.lotuspick.api.vision.Box;
import org.osgi.annotation.versioning.ConsumerType;

/// Computes predictions from pyramid levels, and defines their decoding and target assignment.
@Role("head")
@ConsumerType
public interface Head extends Configurable {
  /// The recipe section that holds the loss weights.
  String LOSS_WEIGHTS_PATH = "loss.gains";

  /// Builds the head's layers on the neck's `levels`, which are ordered finest first.
  Predictions apply(List<Level> levels, Task task, Scope scope, Options options);

  /// Declares the weight `key` of a loss component, which [Predictions#losses] reads.
  static OptionSpec<Double> declareLossWeight(String key, String description) {
    return OptionSpec.number(key, 0, 1000, description).withSectionPath(LOSS_WEIGHTS_PATH);
  }

  /// The dataset and input properties that the network is built for.
  ///
  /// @param size the width and height of a training image, in pixels
  /// @param boxes the training set's boxes at that size; empty if there is no dataset
  /// @param backbone the backbone's levels, finest first
  record Task(int classes, int size, List<Box> boxes, List<Level> backbone) {}

  /// A head's outputs for one batch.
  @ConsumerType
  interface Predictions {
    /// The network's raw output feature maps, by name.
    Map<String, Tensor> raw();

    /// Each level's anchor sizes as anchors x 2, by the name of its raw output; empty if none.
    default Map<String, Tensor> anchors() {
      return Map.of();
    }

    /// Feature maps that only the losses read, by name. A model keeps their weights for
    /// fine-tuning, but inference does not compute them.
    default Map<String, Tensor> getAuxiliaryOutputs() {
      return Map.of();
    }

    /// Whether each object has a single candidate, so that inference skips NMS.
    default boolean isNmsFree() {
      return false;
    }

    /// The prototype masks that the mask coefficients combine; empty for a box-only detector.
    Optional<Tensor> prototypes();

    /// For batch size 1, at least all candidates whose score exceeds the scalar `scoreThreshold`.
    Candidates decode(Tensor scoreThreshold);

    /// The weighted scalar loss components by name, averaged over the batch.
    ///
    /// @param lossWeights the recipe's `loss.gains`
    Map<String, Tensor> losses(Supervision supervision, Options lossWeights);
  }

  /// Detections before non-maximum suppression (NMS), one per row.
  ///
  /// @param boxes in input pixels, each of its tensors candidates x 1
  /// @param scores candidates x classes, from 0 to 1
  /// @param coefficients candidates x prototypes; null for a box-only detector
  record Candidates(Boxes boxes, Tensor scores, @Nullable Tensor coefficients) {}
}
