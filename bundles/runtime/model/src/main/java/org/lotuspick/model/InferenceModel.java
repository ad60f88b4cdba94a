package org.lotuspick.model;

/// A model that a detector can run.
public sealed interface InferenceModel permits Model, ExternalModel {
  Model.ModelMetadata metadata();

  TrainingImages trainingImages();

  /// Whether it predicts masks.
  boolean hasMasks();

  /// Whether it is known to be quantized to 8 bits.
  boolean isQuantized();
}
