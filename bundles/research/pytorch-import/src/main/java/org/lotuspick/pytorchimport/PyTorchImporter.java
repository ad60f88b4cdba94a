package org.lotuspick.pytorchimport;

import java.nio.file.Path;
import org.lotuspick.model.Model;
import org.lotuspick.model.PretrainedWeights;
import org.lotuspick.recipe.Recipe;
import org.osgi.annotation.versioning.ProviderType;

/// Converts YOLO detection and segmentation checkpoints into models.
@ProviderType
public interface PyTorchImporter {
  /// Initial weights for `recipe`: those of a model, or a state dict for the recipe's backbone.
  PretrainedWeights loadPretrainedWeights(Path file, Recipe recipe);

  Model convertCheckpoint(Path file);
}
