package org.lotuspick.commands.internal;

import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.commands.DetectorOptions;
import org.lotuspick.model.InferenceModel;
import org.lotuspick.model.ModelLoader;
import org.lotuspick.prediction.DetectorFactory;
import org.lotuspick.prediction.DetectorSettings;
import org.lotuspick.shell.Invocation;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/// The command-line options that select a model and configure inference.
final class ModelOptions {
  @Option(
      names = "--model",
      paramLabel = "MODEL",
      description =
          "A .lotus, .pt or .onnx file. Default: the bundled model, trained only on simulated ponds.")
  private @Nullable Path modelFile;

  @Option(
      names = "--confidence",
      paramLabel = "SCORE",
      description = "The confidence threshold. Default: ${DEFAULT-VALUE}.")
  private double confidenceThreshold = DetectorSettings.PREDICTION_DEFAULTS.confidenceThreshold();

  @Mixin private DetectorOptions detectorOptions = new DetectorOptions();

  private final ModelLoader modelLoader;
  private final DetectorFactory detectorFactory;

  ModelOptions(ModelLoader modelLoader, DetectorFactory detectorFactory) {
    this.modelLoader = modelLoader;
    this.detectorFactory = detectorFactory;
  }

  boolean hasModelFile() {
    return modelFile != null;
  }

  /// Opens the `--model` file, or else the default model with a notice.
  Detector openDetector(boolean isLiveCamera, Invocation invocation) {
    DetectorSettings settings =
        detectorOptions.applyTo(
            DetectorSettings.PREDICTION_DEFAULTS.withConfidenceThreshold(confidenceThreshold));
    InferenceModel model =
        modelLoader.loadModel(resolveModelFile(modelFile, isLiveCamera, invocation));
    settings.createTileNotice(model.metadata()).ifPresent(invocation.progress()::note);
    return detectorFactory.open(model, settings).withProgress(invocation.progress());
  }

  /// Returns `modelFile` if set, or else the bundled one with a notice; a live camera has no
  /// default.
  static Path resolveModelFile(
      @Nullable Path modelFile, boolean isLiveCamera, Invocation invocation) {
    if (modelFile != null) {
      return modelFile;
    }
    if (isLiveCamera) {
      throw new BadInputException(
          "a live camera needs --model: the bundled model was trained only on simulated scenes");
    }
    Path defaultModelFile = invocation.home().resolve("models/pond.lotus");
    if (Files.exists(defaultModelFile)) {
      invocation
          .progress()
          .note(
              "using the bundled model, which was trained on simulated pond scenes only; specify another with --model");
    }
    return defaultModelFile;
  }
}
