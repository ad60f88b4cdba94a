package org.lotuspick.it.networks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.contract.internal.GraphTestRunner;
import org.lotuspick.model.GraphOptimizer;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.model.Model;
import org.lotuspick.model.ModelComplexity;
import org.lotuspick.model.Safetensors;
import org.lotuspick.testkit.TestDataPaths;

/// Runs only if `LOTUS_PYTHON` names a Python interpreter with Ultralytics 8.4 and safetensors.
class UltralyticsParityTest {
  static final List<String> MODELS =
      List.of(
          "yolo11n-seg.pt",
          "yolo26n.pt",
          "yolov5n",
          "yolov5m",
          "yolov8n-seg",
          "yolov8m",
          "yolo11s",
          "yolo11m-seg",
          "yolo26n-seg",
          "yolo26l");

  @TempDir static Path directory;

  @BeforeAll
  static void writeReferenceOutputs() throws Exception {
    String python = System.getenv("LOTUS_PYTHON");
    assumeTrue(python != null, "skipped: LOTUS_PYTHON is not set");
    Path script =
        TestDataPaths.getCheckoutDirectory()
            .resolve("it-tests/src/test/python/ultralytics_reference.py");
    List<String> command =
        new ArrayList<>(List.of(python, script.toString(), directory.toString()));
    for (String name : MODELS) {
      command.add(
          name.endsWith(".pt")
              ? TestDataPaths.resolveSharedData("reference/" + name).toString()
              : name);
    }
    Path logFile = directory.resolve("log");
    int exitCode =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(logFile.toFile())
            .start()
            .waitFor();
    assertThat(exitCode).as(Files.readString(logFile)).isZero();
  }

  @ParameterizedTest
  @FieldSource("MODELS")
  void matchesOutputsAndParameterCount(String name) throws IOException {
    String stem = name.replace(".pt", "");
    Model model = ModelFixtures.IMPORTER.convertCheckpoint(directory.resolve(stem + ".pt"));
    Map<String, HostTensor> expected =
        Safetensors.decode(Files.readAllBytes(directory.resolve(stem + ".safetensors")));
    List<String> outputNames =
        expected.keySet().stream().filter(key -> !key.equals("image")).toList();

    Map<String, HostTensor> actual =
        ModelFixtures.GRAPH_RUNNER.runInference(
            GraphOptimizer.optimizeForInference(
                addRawRows(model.graph()).selectOutputs(outputNames)),
            model.weights(),
            Map.of(
                InferenceIoNames.IMAGE,
                expected.get("image"),
                InferenceIoNames.THRESHOLD,
                HostTensor.ofScalar(-1)));

    assertThat(model.metadata().name()).startsWith(stem);
    assertThat(ModelComplexity.of(model.graph(), 640).parameterCount())
        .isEqualTo(Long.parseLong(Files.readString(directory.resolve(stem + ".count"))));
    for (String outputName : outputNames) {
      // Boxes are in pixels, up to 32 times a raw output.
      assertThat(
              GraphTestRunner.computeMaxAbsDifference(
                  actual.get(outputName), expected.get(outputName)))
          .as(outputName)
          .isLessThan(outputName.equals(InferenceIoNames.BOXES) ? 0.032 : 1e-3);
    }
  }

  /// Adds the output `raw`: the levels' raw outputs as batch x channels x cells.
  private static Graph addRawRows(Graph graph) {
    List<Integer> rawIndices =
        Stream.of("p3", "p4", "p5")
            .map(level -> graph.getOutputIndex(InferenceIoNames.RAW_PREFIX + level))
            .toList();
    List<Tensor> levels = new ArrayList<>();
    return graph.rewriteNodes((builder, index, op, inputs) -> {
      Tensor node = builder.apply(op, inputs);
      if (rawIndices.contains(index)) {
        levels.add(node.flatten(2, 3));
        builder.addOutput("raw", Tensor.concat(2, levels));
      }
      return node;
    });
  }
}
