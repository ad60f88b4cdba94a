package org.lotuspick.it.networks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.contract.internal.GraphTestRunner;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.model.Safetensors;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.recipe.WeightTransfer;
import org.lotuspick.testkit.TestDataPaths;

/// Runs only if `LOTUS_PYTHON` names a Python interpreter with torchvision and safetensors.
class TorchvisionTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "resnet18, resnet, backbone.depth=18",
    "resnet50, resnet, backbone.depth=50",
    "shufflenet_v2_x1_0, shufflenet-v2, backbone.width=1"
  })
  void matchesTorchvisionFeatureMaps(String modelName, String backbone, String sizeOverride)
      throws Exception {
    String pythonExecutable = System.getenv("LOTUS_PYTHON");
    assumeTrue(pythonExecutable != null, "skipped: LOTUS_PYTHON is not set");
    Path script =
        TestDataPaths.getCheckoutDirectory()
            .resolve("it-tests/src/test/python/torchvision_reference.py");
    assertThat(
            new ProcessBuilder(pythonExecutable, script.toString(), modelName, directory.toString())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("log").toFile())
                .start()
                .waitFor())
        .as(Files.readString(directory.resolve("log")))
        .isZero();
    Map<String, HostTensor> expected =
        Safetensors.decode(Files.readAllBytes(directory.resolve("levels.safetensors")));
    Recipe recipe =
        ModelFixtures.RECIPE_LOADER
            .loadRecipe("yolov5n")
            .withSettings(List.of("backbone=" + backbone, sizeOverride));

    WeightTransfer transfer =
        WeightTransfer.of(
            ModelFixtures.MODEL_BUILDER.buildNetwork(recipe, ModelFixtures.CLASS_NAMES, List.of()),
            ModelFixtures.IMPORTER
                .loadPretrainedWeights(directory.resolve("weights.pth"), recipe)
                .weights());

    assertThat(transfer.missingNames()).noneMatch(name -> name.startsWith("backbone."));
    for (String level : List.of("p3", "p4", "p5")) {
      String site = InferenceIoNames.SITE_PREFIX + "backbone." + level + ".stage";
      HostTensor actual =
          ModelFixtures.GRAPH_RUNNER
              .runInference(
                  transfer.network().inferenceGraph().selectOutputs(List.of(site)),
                  transfer.network().values(),
                  expected)
              .get(site);
      assertThat(GraphTestRunner.computeMaxAbsDifference(actual, expected.get(level)))
          .isLessThan(1e-4 * GraphTestRunner.computeMaxAbs(expected.get(level)));
    }
  }
}
