package org.lotuspick.training;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.model.PretrainedWeights;
import org.lotuspick.recipe.Recipe;

/// The inputs of a new run.
///
/// @param pretrainedWeights loaded wherever name and shape match; null for random initialization
public record TrainingRequest(
    Recipe recipe,
    Path datasetPath,
    @Nullable PretrainedWeights pretrainedWeights,
    Precision precision,
    Device device) {}
