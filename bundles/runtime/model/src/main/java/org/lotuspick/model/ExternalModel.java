package org.lotuspick.model;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.engine.CompiledGraph;

/// A network in the file format of one engine, such as ONNX. It has no tensor graph, so it supports
/// only inference. Like a [Model], it holds no code and outlives the bundle that read it.
///
/// @param file the file that it was read from, for error messages
/// @param engineName the engine whose sessions implement [Compiler]
/// @param content the serialized network
/// @param layoutName the layout of the network's outputs, as that engine names it
/// @param fixedSize the only input size that the network accepts; null if it is dynamic
/// @param isNmsFree whether its candidates are final detections
/// @param usesMaskBounds see [InferenceIoNames#MIN_BOX_SIZE]
public record ExternalModel(
    Path file,
    Model.ModelMetadata metadata,
    String engineName,
    byte[] content,
    String layoutName,
    @Nullable InputSize fixedSize,
    boolean hasMasks,
    boolean isNmsFree,
    boolean usesMaskBounds)
    implements InferenceModel {

  /// An engine session that runs external models.
  public interface Compiler {
    /// Compiles `model` to a graph with the inputs and outputs of [InferenceIoNames], for one
    /// image.
    CompiledGraph compileModel(ExternalModel model);
  }

  @Override
  public TrainingImages trainingImages() {
    return TrainingImages.UNKNOWN;
  }

  @Override
  public boolean isQuantized() {
    return false;
  }
}
