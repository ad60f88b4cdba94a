package org.lotuspick.model;

import java.nio.file.Path;
import org.lotuspick.api.BadInputException;
import org.osgi.annotation.versioning.ProviderType;

/// Loads a `.lotus` file, or a file of any installed [ModelFormat].
@ProviderType
public interface ModelLoader {
  /// Whether `file` has the extension of a model file. Its format need not be installed.
  boolean isModelFile(Path file);

  InferenceModel loadModel(Path file);

  /// Loads a model for a task that needs its tensor graph, such as quantization or export.
  default Model loadGraphModel(Path file) {
    if (loadModel(file) instanceof Model model) {
      return model;
    }
    throw new BadInputException(
        file
            + ": this format supports only inference; use the .lotus or .pt file that it was exported from");
  }
}
