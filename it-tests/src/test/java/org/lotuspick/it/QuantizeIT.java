package org.lotuspick.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.model.Model;
import org.lotuspick.model.ModelFile;
import org.lotuspick.model.TrainingImages;
import org.lotuspick.testkit.TestDataPaths;
import tools.jackson.databind.JsonNode;

/// `quantize` and `bench`, on the default model at input size 320.
class QuantizeIT {
  @TempDir Path directory;

  @Test
  void preservesAccuracyAndRunsWithoutLibtorch() {
    Model defaultModel =
        ModelFile.readModel(TestDataPaths.getCheckoutDirectory().resolve("models/pond.lotus"));
    Model.ModelMetadata metadata = defaultModel.metadata();
    Path modelFile = directory.resolve("small.lotus");
    Path quantizedFile = directory.resolve("quantized.lotus");
    Path datasetDirectory = directory.resolve("pond");
    ModelFile.writeModel(
        modelFile,
        new Model(
            new Model.ModelMetadata(
                metadata.name(), metadata.recipe(), metadata.classes(), 320, metadata.stride()),
            defaultModel.graph(),
            defaultModel.weights(),
            TrainingImages.NONE.addFingerprints(
                List.of(new byte[TrainingImages.FINGERPRINT_BYTES]))));

    try (Shell shell = Product.RESEARCH.shell()) {
      shell
          .runCommand("synth --out '%s' --count 3 --validation 3 --seed 1", datasetDirectory)
          .assertSuccess();
      String quantizeCommand = "quantize '%s' --data '%s' --out '%s' --tolerance 0.1 --json";
      JsonNode result =
          shell.runCommand(quantizeCommand, modelFile, datasetDirectory, quantizedFile).json();

      double baselineAccuracy = result.at("/accuracy/0/before").asDouble();
      assertThat(baselineAccuracy).isGreaterThan(0.3);
      assertThat(result.at("/accuracy/0/after").asDouble())
          .isCloseTo(baselineAccuracy, within(0.1));
      assertThat(result.at("/int8Share").asDouble()).isGreaterThan(0.7);
      assertThat(ModelFile.readModel(quantizedFile).trainingImages().fingerprints()).hasSize(1);
      assertThat(
              shell
                  .runCommand(quantizeCommand, modelFile, datasetDirectory, quantizedFile)
                  .getOnlyErrorLine())
          .contains("already exists");
      assertThat(
              shell
                  .runCommand(
                      quantizeCommand,
                      quantizedFile,
                      datasetDirectory,
                      directory.resolve("twice.lotus"))
                  .getOnlyErrorLine())
          .contains("quantized already");

      // ONNX Runtime simulates the quantization, so it finds instances too.
      Path onnxFile = directory.resolve("quantized.onnx");
      shell
          .runCommand(
              "export '%s' --layout ultralytics --fixed 320x192 --out '%s'",
              quantizedFile, onnxFile)
          .assertSuccess();
      JsonNode onnxResult =
          shell
              .runCommand(
                  "bench '%s' --images '%s' --seconds 0 --json",
                  onnxFile, datasetDirectory.resolve("val/images"))
              .json();
      assertThat(onnxResult.get("engine").asString()).isEqualTo("onnxruntime");
      assertThat(onnxResult.get("instances").asDouble()).isPositive();
    }

    try (Shell robotShell = Product.ROBOT.shell()) {
      String benchCommand =
          "bench '%s' --images '%s' --seconds 0 --json"
              .formatted(quantizedFile, datasetDirectory.resolve("val/images"));
      JsonNode benchResult = robotShell.runCommand(benchCommand).json();

      assertThat(benchResult.get("engine").asString()).isEqualTo("onednn");
      assertThat(benchResult.get("precision").asString()).startsWith("int8+");
      assertThat(benchResult.get("instances").asDouble()).isPositive();
      assertThat(benchResult.get("peakMemoryMb").asLong()).isPositive();
      assertThat(benchResult.get("stages").findValuesAsString("stage"))
          .containsExactly("letterbox", "network", "suppression", "prototypes", "masks");
      assertThat(robotShell.runCommand(benchCommand + " --engine torch").getOnlyErrorLine())
          .contains("torch", "onednn");
      assertThat(robotShell.runCommand(benchCommand + " --device cuda").getOnlyErrorLine())
          .contains("docs/robot.md");
    }
  }
}
