package org.lotuspick.model;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.lotuspick.api.engine.HostTensor;

/// Weights to start training from, named by role.
///
/// @param file the file that they were read from
/// @param classes the class names that they were trained on, in order; empty for a backbone only
public record PretrainedWeights(
    Path file,
    List<String> classes,
    Map<String, HostTensor> weights,
    TrainingImages trainingImages) {
  public static PretrainedWeights of(Path file, Model model) {
    return new PretrainedWeights(
        file, model.metadata().classes(), model.weights(), model.trainingImages());
  }
}
